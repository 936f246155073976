/* A whole GLSL shader: its resources, specialization constants, functions and entry point. */
#include "generator/glsl/printer.h"

static void declare_structs(struct printer *printer) {
    const struct model *model = printer->model;
    for (uint32_t number = 0; number <= model->types->number; number++)
        for (const struct type *type = model->types; type; type = type->next) {
            if (type->number != number || type->opcode != SpvOpTypeStruct)
                continue;
            print(printer, "\nstruct #t {", type);
            for (uint32_t i = 0; i < type->length; i++)
                print(printer, " #t m#d;", type->members[i], i);
            append(printer, " };");
        }
}

/* Returns the id. A storage buffer starts with the results, which are out of the statements' reach. */
static uint32_t declare_block(struct printer *printer, const char *qualifiers, bool is_writable) {
    struct model *model = printer->model;
    struct type block = {.opcode = SpvOpTypeStruct, .is_block = true, .length = model->palette_count};
    uint32_t id = model->next_id++;
    print(printer, "\nlayout(std430, #s Block#d { uint results[#d];", qualifiers, id, GROUP_SIZE);
    for (uint32_t i = 0; i < block.length; i++)
        print(printer, " #t m#d;", block.members[i] = model->palette[i], i);
    print(printer, " } v#d;", id);
    remember_variable(model, id, intern_type(model, block), is_writable && model->stage != STAGE_WORKGROUP);
    return id;
}

static void declare_resources(struct printer *printer) {
    struct model *model = printer->model;
    uint32_t buffer = declare_block(printer, "binding = 0) buffer", true);
    bool alias_writes = chance(model, 60);
    if (!model->recipe->for_driver && has_feature(model, 50))
        declare_block(printer, alias_writes ? "binding = 1) buffer" : "binding = 1) readonly buffer",
                      alias_writes);
    if (!model->recipe->for_driver && has_feature(model, 40))
        declare_block(printer, chance(model, 50) ? "push_constant) uniform" : "binding = 2) uniform", false);
    if (model->stage <= STAGE_WORKGROUP) {
        print(printer, "\nlayout(local_size_x = #d) in;", model->stage == STAGE_WORKGROUP ? GROUP_SIZE : 1);
        print(printer, "\nvoid finish() { v#d.results[gl_LocalInvocationIndex] = checksum; }", buffer);
    } else {
        uint32_t input = model->next_id++;
        print(printer, "\nlayout(location = 0) in vec4 v#d;\nlayout(location = 0) out uint result;", input);
        print(printer, "\nlayout(binding = 3) uniform texture2D picture;\nlayout(binding = 4) uniform "
                       "sampler filtering;");
        print(printer, "\nvoid finish() { result = checksum; }");
        remember_variable(model, input, sequence_type(model, SpvOpTypeVector, model->single, 4), false);
    }
    if (model->stage != STAGE_WORKGROUP)
        return;
    uint32_t index = model->next_id++;
    print(printer, "\nuint v#d = gl_LocalInvocationIndex;\nshared uint board[#d];", index, GROUP_SIZE);
    print(printer,
          "\nvoid exchange(uint value, uint from) { board[v#d] = value; barrier(); uint before[] = board; "
          "barrier();"
          " board[v#d] = checksum; barrier(); checksum += before[from % #d] * board[0]; barrier(); }",
          index, index, GROUP_SIZE);
    for (uint32_t i = 0; i < 2; i++)
        remember_variable(model, index, model->word, false);
}

static void declare_spec_constant(void *context, uint32_t spec_id) {
    struct printer *printer = context;
    struct model *model = printer->model;
    const struct type *type = chance(model, 30)
                                  ? model->boolean
                                  : choose_scalar(model, chance(model, 75) ? SpvOpTypeInt : SpvOpTypeFloat);
    uint32_t id = model->next_id++;
    print(printer, "\nlayout(constant_id = #d) const #t v#d = ", spec_id, type, id);
    print_literal(printer, type);
    append(printer, ";");
    choose_spec_value(model, spec_id, type);
    /* Without a variable in between, glslang 12 makes invalid constant operations of some expressions. */
    print(printer, "\n#t v#d = v#d;", type, model->next_id, id);
    remember_variable(model, model->next_id++, type, false);
}

static void declare_global(void *context, uint32_t index) {
    (void)index;
    struct printer *printer = context;
    const struct type *type = choose_type(printer->model);
    uint32_t id = printer->model->next_id++;
    print(printer, "\n#t v#d = ", type, id);
    print_literal(printer, type);
    append(printer, ";");
    remember_variable(printer->model, id, type, chance(printer->model, 80));
}

static void end_body(struct printer *printer, const struct value *globals) {
    print_observation(printer, globals);
    print_observation(printer, NULL);
    print_return(printer);
    printer->indent--;
    print(printer, "\n}");
    printer->model->scope = globals;
}

static void define_function(void *context, uint32_t index) {
    (void)index;
    struct printer *printer = context;
    struct model *model = printer->model;
    const struct value *globals = model->scope;
    const struct function *function = begin_function(model);
    const struct value *end = function->parameters + function->parameter_count;
    for (const struct value *parameter = function->parameters; parameter < end; parameter++)
        if (parameter->is_writable &&
            !choose_value(
                model, (struct wanted){.pointer = true, .writable = true, .containing = parameter->type})) {
            print(printer, "\n#t scratch#d = ", parameter->type, parameter->id);
            print_literal(printer, parameter->type);
            append(printer, ";");
        }
    if (function->result)
        print(printer, "\n#t f#d(", function->result, function->id);
    else
        print(printer, "\nvoid f#d(", function->id);
    for (const struct value *parameter = function->parameters; parameter < end; parameter++) {
        bool is_constant = !parameter->is_variable && chance(model, 50);
        print(printer, "#s#s#t v#d", parameter == function->parameters ? "" : ", ",
              parameter->is_writable ? "inout "
              : is_constant          ? "const "
                                     : "",
              parameter->type, parameter->id);
        model->focus[parameter->id % 2] =
            remember_variable(model, parameter->id, parameter->type,
                              parameter->is_writable || (!is_constant && chance(model, 30)));
    }
    append(printer, ") {");
    printer->indent++;
    print_statements(printer, FIRST_BODY, 1 + below(model, 5));
    end_body(printer, globals);
    end_function(model);
}

static void define_entry_point(struct printer *printer) {
    struct model *model = printer->model;
    const struct value *globals = model->scope;
    print(printer, "\nvoid main() {");
    printer->indent++;
    printer->is_divergent = false;
    print_statements(printer, FIRST_BODY, 2 + below(model, 10));
    for (uint32_t i = 0; i < MAX_FUNCTIONS; i++) {
        struct node parent;
        if (enter_node(model, NEXT_CHILD, &parent) && i < model->function_count)
            print_call_statement(printer, &model->functions[i]);
        model->node = parent;
    }
    print_statements(printer, SECOND_BODY, 1 + below(model, 3));
    end_body(printer, globals);
}

/* glslang 12 forgets the capability of a narrow type that only some operations use, but not a variable's. */
static void ask_for_capabilities(struct printer *printer) {
    for (uint32_t i = 0; i < printer->narrow_scalars.count; i++)
        print(printer, "\n#t unused#d;", printer->narrow_scalars.items[i], i);
}

void generate_glsl(struct model *model) {
    struct printer printer = {.model = model, .is_divergent = true};
    append(&printer, "#version 450\n"
                     "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
                     "#extension GL_EXT_scalar_block_layout : require\n"
                     "#extension GL_EXT_control_flow_attributes : require\n");
    if (model->stage == STAGE_WORKGROUP)
        append(&printer, "#extension GL_KHR_shader_subgroup_arithmetic : require\n");
    if (model->stage == STAGE_FRAGMENT)
        append(&printer, "#extension GL_EXT_demote_to_helper_invocation : require\n");
    append(&printer,
           "uint checksum = 1u;\n"
           "void observe_wide(uint64_t x) { checksum = bitfieldReverse(checksum * 16777619u + uint(x) + 3u * "
           "uint(x >> 32)); }\n"
           "void observe_float(double x) { observe_wide(isnan(x) ? 7ul : doubleBitsToUint64(x)); }");
    declare_structs(&printer);
    declare_array_helpers(&printer);
    make_some(model, PROGRAM_SPEC_CONSTANTS, chance(model, 40) ? 60 : 0, declare_spec_constant, &printer);
    declare_resources(&printer);
    make_some(model, 3, 40, declare_global, &printer);
    make_some(model, MAX_FUNCTIONS, 50, define_function, &printer);
    define_entry_point(&printer);
    ask_for_capabilities(&printer);
    VECTOR_APPEND(model->job, printer.text, "\n", sizeof "\n");
    model->program->source = printer.text.items;
}
