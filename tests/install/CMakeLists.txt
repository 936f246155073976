# A sanitized library cannot be linked into, or loaded by, programs that are not.
if(NOT VKHONE_SANITIZE)
    vkhone_python_test(tree test_tree.py)
    vkhone_python_test(warnings test_warnings.py)
endif()
