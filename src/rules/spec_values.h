/* The condition `spec` and the action `set_spec`: "0=64, 3=1" and the specialization values of a pipeline. */
#pragma once

#include "rules/rule.h"
#include "rules/rules.h"
#include "rules/shader_traits.h"

/* Reads one ID=VALUE, or fails the job with what is wrong. */
union term spec_term_parse(struct job *job, const char *text);

/* Whether every constant of the clause has its value: the pipeline's, or else the module's default. */
bool spec_clause_holds(const struct clause *clause, const struct shader_traits *traits,
                       struct spec_values values);

typedef VECTOR(vkhone_spec_value) spec_value_vector;

/* The given values with those of the decision's `set_spec` over them. Warns of each that has no place. */
spec_value_vector spec_values_override(struct job *job, const struct rule_decision *decision,
                                       const struct shader_traits *traits, struct spec_values given);
