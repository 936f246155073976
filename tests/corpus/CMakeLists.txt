vkhone_python_test(default check.py)
vkhone_python_test(size check.py
    --passes size,strip-debug,remove-unused-resources,trim-capabilities,canonicalize-ids)
vkhone_python_test(slightly-invalid slightly_invalid.py)
vkhone_python_test(extensions extensions.py)
