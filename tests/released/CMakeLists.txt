# Samples of the released formats. They are never edited: a later format gets samples of its own.
vkhone_python_test(formats formats.py)
