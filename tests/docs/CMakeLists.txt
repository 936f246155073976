if(NOT VKHONE_SANITIZE)
    vkhone_python_test(commands test_commands.py)
    set_tests_properties(docs.commands PROPERTIES COST 100) # the longest test starts first
endif()
vkhone_python_test(links test_links.py)
if(TEST docs.commands)
    set_tests_properties(docs.commands PROPERTIES TIMEOUT 900) # it builds the product again
endif()
