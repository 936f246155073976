vkhone_python_test(quick compare.py --quick)
