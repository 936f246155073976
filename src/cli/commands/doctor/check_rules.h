/* The checks of `vkhone rules` that go beyond what the layer does when it loads rules. */
#pragma once

#include "rules/rule.h"

/* Adds a fault for each replacement that is not a readable module. */
void rule_set_check_replacements(struct job *job, struct rule_set *set);
