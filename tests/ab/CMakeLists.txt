vkhone_unit_test(statistics statistics_test.c LIBRARIES vkhone_ab)
