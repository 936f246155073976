vkhone_python_test(functions functions.py)
vkhone_python_test(layer layer.py)
vkhone_python_test(corpus corpus.py)
