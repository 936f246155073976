if(NOT VKHONE_SANITIZE)
    vkhone_python_test(commands test_commands.py)
    # It builds the product again, so it is among the longest tests, and starts first.
    set_tests_properties(docs.commands PROPERTIES COST 100 TIMEOUT 900)
endif()
vkhone_python_test(links test_links.py)
