"""What is the least that would bring about the foil?"""
