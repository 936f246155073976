vkhone_python_test(quick compare.py --quick)
vkhone_python_test(wine windows.py ${Vulkan_INCLUDE_DIR})
