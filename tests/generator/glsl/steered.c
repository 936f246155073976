/*
 * Shaders of any stage that the interpreter runs, which push constants and uniform buffers steer: their
 * members end loops, pick arms, cases and table entries, divide, and decide whether other members are read.
 */
#include "generator/glsl/printer.h"

struct steered_stage {
    const char *declarations, *own_word;
    const char *finish;    /* leaves the result */
    const char *leave;     /* ends an invocation early */
    const char *exclusive; /* what only this stage can do, in uniform control flow */
};

#define RESULT_AND_POSITION "result = sum; gl_Position = vec4(level);"

static const struct steered_stage stages[] = {
    [STEERED_VERTEX] = {"layout(location = 0) out uint result;", "uint(gl_VertexIndex)", RESULT_AND_POSITION,
                        "finish(); return;", "gl_PointSize = level;"},
    [STEERED_CONTROL] = {"layout(vertices = 1) out; layout(location = 0) out uint result[];",
                         "uint(gl_PrimitiveID)",
                         "result[gl_InvocationID] = sum + floatBitsToUint(tamed(level));",
                         "finish(); return;", "gl_TessLevelOuter[0] = level;"},
    [STEERED_EVALUATION] = {"layout(triangles) in; layout(location = 0) out uint result;",
                            "uint(gl_PrimitiveID)", RESULT_AND_POSITION, "finish(); return;",
                            "level += gl_TessCoord.x;"},
    [STEERED_GEOMETRY] = {"layout(points) in; layout(points, max_vertices = 64) out;"
                          " layout(location = 0) out uint result;",
                          "uint(gl_PrimitiveIDIn)", RESULT_AND_POSITION " EmitVertex();", "finish(); return;",
                          "finish();"},
    [STEERED_FRAGMENT] = {"layout(location = 0) flat in uint given; layout(location = 0) out uint result;",
                          "given", "result = sum + floatBitsToUint(tamed(level));", "discard;",
                          "level += dFdx(level * gl_FragCoord.x);"},
    [STEERED_COMPUTE] = {"layout(local_size_x = 4) in; shared uint board[4];"
                         " layout(binding = 0) buffer Results { uint results[]; };",
                         "gl_LocalInvocationIndex",
                         "results[gl_LocalInvocationIndex] = sum + floatBitsToUint(tamed(level));",
                         "finish(); return;",
                         "board[own] = sum; barrier(); sum += board[own ^ 1u]; barrier();"},
};

/* How to read each as a uint: `#s` is the block, and `#d` a number below 4. */
static const struct steered_member {
    const char *declaration, *as_word;
} members[] = {
    {"uint count;", "#s.count"},
    {"int mode;", "uint(#s.mode)"},
    {"float scale;", "floatBitsToUint(#s.scale)"},
    {"uvec4 table[4];", "#s.table[#d][#d]"},
    {"uint8_t low;", "uint(#s.low)"},
    {"int8_t high;", "uint(int(#s.high))"},
    {"int16_t narrow;", "uint(int(#s.narrow))"},
    {"float16_t small;", "floatBitsToUint(tamed(float(#s.small)))"},
    {"uint64_t wide;", "folded(#s.wide)"},
    {"double exact;", "folded(doubleBitsToUint64(#s.exact))"},
    {"layout(row_major) mat4 rows;", "floatBitsToUint(#s.rows[#d][#d])"},
    {"Pair pair;", "#s.pair.lanes.wzx[#d % 3]"},
};

static const char *const blocks[] = {"pushed", "first", "second"};

struct steering {
    struct printer printer;
    const struct steered_stage *stage;
    uint32_t favourites; /* a few members are used again and again, as in real shaders */
    bool may_leave;      /* so some invocations may be missing from here on */
};

static void declare_blocks(struct printer *printer) {
    static const char *const qualifiers[] = {"push_constant", "binding = 2", "set = 1, binding = 2"};
    for (uint32_t i = 0; i < COUNT_OF(blocks); i++) {
        print(printer, "\nlayout(#s, #s) uniform Block#d {", chance(printer->model, 50) ? "scalar" : "std140",
              qualifiers[i], i);
        for (uint32_t j = 0, start = below(printer->model, COUNT_OF(members)); j < COUNT_OF(members); j++)
            print(printer, " #s", members[(start + j) % COUNT_OF(members)].declaration);
        print(printer, " } #s;", blocks[i]);
    }
    print(printer, "\nlayout(binding = 1) uniform Optional { uint count; } optional;");
}

static void print_word(struct steering *steering) {
    struct model *model = steering->printer.model;
    uint64_t bits = chance(model, 60) ? scramble(steering->favourites, below(model, 4)) : draw(model);
    const char *format = members[bits % COUNT_OF(members)].as_word;
    const char *block = blocks[(bits >> 8) % COUNT_OF(blocks)];
    print(&steering->printer, format, block, (uint32_t)(bits >> 16 & 3), (uint32_t)(bits >> 24 & 3));
}

/* Prints the text with a word for each `$W`, and a block's name for each `$B`. */
static void print_steered(struct steering *steering, const char *text) {
    for (; *text; text++) {
        if (text[0] == '$' && text[1] == 'W')
            print_word(steering);
        else if (text[0] == '$')
            append(&steering->printer, ONE_OF(steering->printer.model, blocks));
        else
            append(&steering->printer, (char[]){*text, '\0'});
        text += *text == '$';
    }
}

static void print_block(struct steering *steering, uint32_t depth, bool is_uniform);

static void print_exit(struct steering *steering) {
    static const char *const tests[] = {"if (own >= ($W & 7u))", "if (($W & 3u) == 1u)", "if (own < 9u)",
                                        "if (own == 2u)"};
    print_steered(steering, ONE_OF(steering->printer.model, tests));
    print(&steering->printer, " { #s }", steering->stage->leave);
    steering->may_leave = true;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by `depth` */
static void print_construct(struct steering *steering, uint32_t depth, bool is_uniform) {
    /* A loop stands for no uniform flow, since an exit late in one round comes before the next round. */
    static const struct {
        const char *parts[4];
        bool keeps_uniform;
    } constructs[] = {
        {{"if (($W & 1u) != 0u)", " else", ""}, true},
        {{"if ($W > option)", ""}, true},
        {{"if (own == ($W & 7u))", ""}, false},
        {{"if (own > 8u)", ""}, false},
        {{"switch ($W & 3u) { case 0:", " break; case 1:", " default:", " }"}, true},
        {{"for (uint i = 0; i < ($W & 3u); i++) { sum = sum * 5u + $B.table[i].y;", " }"}, false},
        {{"for (uint i = 0; i < 4u; i++) { if ($B.table[i].x == 0u) break;", " }"}, false},
        {{"for (uint i = 0; i < ($W & 3u); i++) switch ($B.table[i].z) { case 0: continue; case 2:", " }"},
         false},
    };
    uint32_t kind = below(steering->printer.model, COUNT_OF(constructs));
    for (uint32_t i = 0; i < COUNT_OF(constructs[kind].parts) && constructs[kind].parts[i]; i++) {
        if (i)
            print_block(steering, depth - 1, is_uniform && constructs[kind].keeps_uniform);
        print_steered(steering, constructs[kind].parts[i]);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by `depth` */
static void print_statement(struct steering *steering, uint32_t depth, bool is_uniform) {
    static const char *const simple[] = {
        "sum = sum * 31u + $W;",
        "sum = sum * 31u + $W;",
        "sum += (sum * 2654435761u) / max($W, 1u) + sum % max($W, 1u);",
        "sum += uint(int(sum * 40503u << 1) / (int($W) | 1));",
        "sum ^= uint[](3u, 5u, 8u, 13u)[$W & 3u] * first.table[own & 3u].w;",
        "kept[$W % 40u] = sum; sum += kept[(sum + $W) % 40u];",
        "if (($W & 1u) == 0u) sum += optional.count;",
        "level = level * $B.scale + $B.rows[1][2];",
        "level += ($B.rows * vec4(level)).y;",
        "{ Pair copy = $B.pair; sum += copy.lanes[own & 3u] + copy.last; }",
    };
    struct model *model = steering->printer.model;
    print(&steering->printer, "\n");
    if (depth && chance(model, 40))
        print_construct(steering, depth, is_uniform);
    else if (chance(model, 5))
        print_exit(steering);
    else if (chance(model, 20) && is_uniform && !steering->may_leave)
        append(&steering->printer, steering->stage->exclusive);
    else
        print_steered(steering, ONE_OF(model, simple));
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by `depth` */
static void print_block(struct steering *steering, uint32_t depth, bool is_uniform) {
    struct model *model = steering->printer.model;
    append(&steering->printer, " {");
    for (uint32_t count = 1 + below(model, 2 + depth); count; count--) {
        struct node parent;
        if (enter_node(model, NEXT_CHILD, &parent))
            print_statement(steering, depth, is_uniform);
        model->node = parent;
    }
    append(&steering->printer, " }");
}

static void print_main(struct steering *steering) {
    struct printer *printer = &steering->printer;
    struct model *model = printer->model;
    print(printer, "\nvoid main() {\nown = #s;\nsum = own + 1u;\nlevel = float(own) + 0.5;",
          steering->stage->own_word);
    if (has_feature(model, 15))
        print(printer, "\n#s", steering->stage->exclusive);
    for (uint32_t i = 0; i < 2; i++)
        if (has_feature(model, 20))
            print_exit(steering);
    print(printer, "\nfor (uint i = 0; i < 40u; i++) kept[i] = i ^ own;");
    print_block(steering, 2, true);
    print(printer, "\nfinish();\n}");
}

void generate_steered_glsl(struct model *model) {
    model->steered_stage = below(model, STEERED_STAGE_COUNT);
    struct steering steering = {
        .printer.model = model, .stage = &stages[model->steered_stage], .favourites = (uint32_t)draw(model)};
    struct printer *printer = &steering.printer;
    /* Without arithmetic, the narrow types can only be loaded and widened. */
    append(printer, "#version 450\n"
                    "#extension GL_EXT_scalar_block_layout : require\n"
                    "#extension GL_EXT_shader_8bit_storage : require\n"
                    "#extension GL_EXT_shader_16bit_storage : require\n"
                    "#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require\n");
    if (has_feature(model, 50))
        append(printer, "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
                        "int8_t unused_byte; int16_t unused_short; float16_t unused_half;\n");
    append(printer, "layout(constant_id = 0) const uint option = 1;\n"
                    "struct Pair { uvec4 lanes; uint last; };\n"
                    "uint own, sum, kept[40];\n"
                    "float level;\n"
                    "float tamed(float x) { return isnan(x) ? 7.0 : x; }\n"
                    "uint folded(uint64_t x) { return uint(x) + 3u * uint(x >> 32); }");
    choose_spec_value(model, 0, model->word);
    declare_blocks(printer);
    print(printer, "\n#s\nvoid finish() { #s }", steering.stage->declarations, steering.stage->finish);
    print_main(&steering);
    VECTOR_APPEND(model->job, printer->text, "\n", sizeof "\n");
    model->program->source = printer->text.items;
}
