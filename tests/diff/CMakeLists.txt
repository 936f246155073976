vkhone_python_test(commands commands.py)
vkhone_python_test(properties properties.py ${VKHONE_CASE_MODULES})
vkhone_python_test(corpus properties.py --sample 60)
vkhone_unit_test(align align.c LIBRARIES vkhone_diff)
