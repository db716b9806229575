"""Where do SHAP values and responsibility disagree?"""
