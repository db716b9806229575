"""How responsible is a group of columns, taken as one cause?"""
