"""What the Python tests share.

harness   where things are, running programs, skipping, and counting cases
spirv     compiling, validating and optimizing modules
shape     the language of "MUST:" lines
commands  a test case that runs vkhone in a home of its own
drivers   the environments that select a CPU Vulkan driver
growth    shaders of any size, which strain an optimizer
"""
