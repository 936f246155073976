/* Reads the modules that rules name with `substitute`. */
#pragma once

#include "rules/modules/module_file.h"
#include "rules/rule.h"

/* Until this has run, the terms of those clauses have only names. A rule with a faulty module is dropped. */
void rule_set_load_substitutes(struct job *job, struct rule_set *set, module_loader *load);
