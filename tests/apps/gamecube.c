/*
 * A bare-metal GameCube program for Dolphin. Each frame is twelve textured quads, whose pixel pipelines the
 * scene sets up. SCENE names one of `enum scene`. It writes commands straight to the graphics processor,
 * whose registers are in three banks: BP for pixels, CP for vertex formats and XF for transforms.
 */
#include <stdint.h>

enum scene {
    COMBINERS, /* one to four combiner stages, the same in each frame */
    FOLIAGE,   /* alpha test, blending, fog and constant colours, in two to five stages */
    WATER, /* indirect textures in up to eight stages, with a matrix and a colour that change each frame */
};

#ifndef SCENE
#define SCENE COMBINERS
#endif
static const enum scene scene = SCENE;

enum {
    WIDTH = 640,
    HEIGHT = 480,
    COLUMNS = 4,
    ROWS = 3,
    CELL = 160,
    TEXTURE_SIZE = 64,
    FIFO_START = 0x200000,
    FIFO_END = FIFO_START + 0x40000 - 32,
    TEXTURE_ADDRESS = 0x300000,
    FRAME_ADDRESS = 0x400000,
};

enum command {
    LOAD_CP = 0x08,
    LOAD_XF = 0x10,
    LOAD_BP = 0x61,
    DRAW_QUADS = 0x80
};

enum pixel_register {
    BP_MODE = 0x00,
    BP_INDIRECT_MATRIX = 0x06,
    BP_INDIRECT_STAGE = 0x10,
    BP_SCISSOR_FIRST = 0x20,
    BP_SCISSOR_LAST = 0x21,
    BP_STAGE_INPUTS = 0x28,
    BP_TEXTURE_S = 0x30,
    BP_TEXTURE_T = 0x31,
    BP_DEPTH_MODE = 0x40,
    BP_BLEND = 0x41,
    BP_PIXEL_FORMAT = 0x43,
    BP_COPY_FIRST = 0x49,
    BP_COPY_SIZE = 0x4a,
    BP_COPY_ADDRESS = 0x4b,
    BP_COPY_STRIDE = 0x4d,
    BP_COPY_SCALE = 0x4e,
    BP_CLEAR_AR = 0x4f,
    BP_CLEAR_GB = 0x50,
    BP_CLEAR_DEPTH = 0x51,
    BP_COPY = 0x52,
    BP_COPY_FILTER = 0x53,
    BP_SCISSOR_OFFSET = 0x59,
    BP_SAMPLER = 0x80,
    BP_IMAGE = 0x88,
    BP_IMAGE_ADDRESS = 0x94,
    BP_COLOR_STAGE = 0xc0,
    BP_ALPHA_STAGE = 0xc1,
    BP_CONSTANT_RA = 0xe0,
    BP_CONSTANT_BG = 0xe1,
    BP_FOG_SCALE = 0xee,
    BP_FOG_CURVE = 0xf1,
    BP_FOG_COLOR = 0xf2,
    BP_ALPHA_TEST = 0xf3,
    BP_CONSTANT_CHOICE = 0xf6,
};

enum vertex_register {
    CP_MATRICES = 0x30,
    CP_ATTRIBUTES = 0x50,
    CP_COORDINATES = 0x60,
    CP_FORMAT_A = 0x70,
    CP_FORMAT_B = 0x80
};

enum transform_register {
    XF_POSITION_MATRIX = 0,
    XF_TEXTURE_MATRIX = 120,
    XF_INPUTS = 0x1008,
    XF_CHANNEL_COUNT = 0x1009,
    XF_COLOR_CHANNEL = 0x100e,
    XF_ALPHA_CHANNEL = 0x1010,
    XF_DUAL_TEXTURE = 0x1012,
    XF_MATRICES = 0x1018,
    XF_VIEWPORT = 0x101a,
    XF_PROJECTION = 0x1020,
    XF_ORTHOGRAPHIC = 0x1026,
    XF_COORDINATE_COUNT = 0x103f,
    XF_COORDINATE_SOURCE = 0x1040,
};

enum color_source {
    PREVIOUS = 0,
    TEXTURE = 8,
    VERTEX = 10,
    HALF = 13,
    CONSTANT = 14,
    ZERO = 15
};
enum alpha_source {
    VERTEX_ALPHA = 5,
    ZERO_ALPHA = 7
};
enum comparison {
    LESS = 1,
    GREATER = 4,
    ALWAYS = 7
};
enum fog_curve {
    LINEAR_FOG = 2,
    EXPONENTIAL_FOG = 4,
    SQUARED_FOG = 5
};

#define PIPE_8 (*(volatile uint8_t *)0xcc008000)
#define PIPE_16 (*(volatile uint16_t *)0xcc008000)
#define PIPE_32 (*(volatile uint32_t *)0xcc008000)
#define COMMAND_PROCESSOR ((volatile uint16_t *)0xcc000000)
#define PROCESSOR_INTERFACE ((volatile uint32_t *)0xcc003000)
#define TEXELS ((volatile uint16_t *)(0x80000000 + TEXTURE_ADDRESS))

static void load_bp(uint32_t address, uint32_t value) {
    PIPE_8 = LOAD_BP;
    PIPE_32 = address << 24 | value;
}

static void load_cp(uint8_t address, uint32_t value) {
    PIPE_8 = LOAD_CP;
    PIPE_8 = address;
    PIPE_32 = value;
}

static void load_xf(uint32_t address, uint32_t value) {
    PIPE_8 = LOAD_XF;
    PIPE_32 = address;
    PIPE_32 = value;
}

/* Floats are only ever moved as bits, so the floating-point unit can stay off. */
union floats {
    float values[12];
    uint32_t bits[12];
};

static void load_xf_floats(uint32_t address, uint32_t count, const union floats *floats) {
    PIPE_8 = LOAD_XF;
    PIPE_32 = (count - 1) << 16 | address;
    for (uint32_t i = 0; i < count; i++)
        PIPE_32 = floats->bits[i];
}

static void open_fifo(void) {
    enum {
        CONTROL = 1,
        FIFO_REGISTERS = 16,
        READ_AND_LINK = 0x11,
        FIRST = 3,
        LAST = 4,
        WRITER = 5
    };
    /* Its ends, its high and low water marks, its length, and where it is written and read. */
    static const uint32_t fifo[] = {FIFO_START, FIFO_END, 0x30000, 0x100, 0, FIFO_START, FIFO_START};
    PROCESSOR_INTERFACE[FIRST] = FIFO_START;
    PROCESSOR_INTERFACE[LAST] = FIFO_END;
    PROCESSOR_INTERFACE[WRITER] = FIFO_START;
    for (uint32_t i = 0; i < sizeof fifo / sizeof *fifo; i++) {
        COMMAND_PROCESSOR[FIFO_REGISTERS + 2 * i] = (uint16_t)fifo[i];
        COMMAND_PROCESSOR[FIFO_REGISTERS + 2 * i + 1] = fifo[i] >> 16;
    }
    COMMAND_PROCESSOR[CONTROL] = READ_AND_LINK;
}

/* A vertex is a position of three shorts, an RGBA8 colour, and a texture coordinate of two shorts. */
static void set_up_vertices(void) {
    static const union floats identity = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}};
    static const union floats viewport = {{320, -240, 16777215, 662, 582, 16777215}};
    static const union floats projection = {{2.0F / WIDTH, -1, -2.0F / HEIGHT, 1, -1.0F / 256, -0.5F}};
    const uint32_t matrices = XF_TEXTURE_MATRIX / 4 << 6;
    load_cp(CP_MATRICES, matrices);
    load_cp(CP_ATTRIBUTES, 1 << 9 | 1 << 13);
    load_cp(CP_COORDINATES, 1);
    load_cp(CP_FORMAT_A, 1 | 3 << 1 | 1 << 13 | 5 << 14 | 1 << 21 | 3 << 22 | 1 << 30);
    load_cp(CP_FORMAT_B, 1U << 31);
    load_xf_floats(XF_POSITION_MATRIX, 12, &identity);
    load_xf_floats(XF_TEXTURE_MATRIX, 12, &identity);
    load_xf(XF_INPUTS, 0x11);
    load_xf(XF_CHANNEL_COUNT, 1);
    load_xf(XF_COLOR_CHANNEL, 1);
    load_xf(XF_ALPHA_CHANNEL, 1);
    load_xf(XF_DUAL_TEXTURE, 0);
    load_xf(XF_MATRICES, matrices);
    load_xf_floats(XF_VIEWPORT, 6, &viewport);
    load_xf_floats(XF_PROJECTION, 6, &projection);
    load_xf(XF_ORTHOGRAPHIC, 1);
    load_xf(XF_COORDINATE_COUNT, 1);
    load_xf(XF_COORDINATE_SOURCE, 5 << 7);
}

/* One RGB565 texture, repeated and filtered. */
static void set_up_texture(void) {
    for (uint32_t i = 0; i < TEXTURE_SIZE * TEXTURE_SIZE; i++)
        TEXELS[i] = (i >> 4 ^ i >> 8) & 1 ? 0xffff : i * 37;
    load_bp(BP_TEXTURE_S, TEXTURE_SIZE - 1);
    load_bp(BP_TEXTURE_T, TEXTURE_SIZE - 1);
    load_bp(BP_SAMPLER, 5 | 1 << 4 | 4 << 5);
    load_bp(BP_IMAGE, (TEXTURE_SIZE - 1) | (TEXTURE_SIZE - 1) << 10 | 4 << 20);
    load_bp(BP_IMAGE_ADDRESS, TEXTURE_ADDRESS >> 5);
}

static void set_alpha_test(enum comparison comparison, uint32_t reference) {
    load_bp(BP_ALPHA_TEST, reference | comparison << 16 | ALWAYS << 19);
}

static void set_blending(uint32_t by_alpha) {
    const uint32_t write_color_and_alpha = 3 << 3;
    load_bp(BP_BLEND, write_color_and_alpha | (by_alpha ? 1 | 5 << 5 | 4 << 8 : 0));
}

/* Even stages take the constant colour 0, and odd ones 1. No stage swaps its channels. */
static void choose_constants(uint32_t used) {
    for (uint32_t pair = 0; pair < 4; pair++)
        load_bp(BP_CONSTANT_CHOICE + pair, (pair % 2 ? 14 : 4) | (used ? 12 << 4 | 13 << 14 : 0));
}

static void set_up_pixels(void) {
    const uint32_t both_stages_sample = 1 << 6 | 1 << 18;
    load_bp(BP_SCISSOR_FIRST, 342 << 12 | 342);
    load_bp(BP_SCISSOR_LAST, (341 + WIDTH) << 12 | (341 + HEIGHT));
    load_bp(BP_SCISSOR_OFFSET, 171 << 10 | 171);
    for (uint32_t pair = 0; pair < 4; pair++)
        load_bp(BP_STAGE_INPUTS + pair, both_stages_sample);
    load_bp(BP_DEPTH_MODE, 0);
    load_bp(BP_PIXEL_FORMAT, 0);
    set_blending(0);
    set_alpha_test(ALWAYS, 0);
    choose_constants(scene != COMBINERS);
}

static void set_stage_count(uint32_t count, uint32_t indirect_count) {
    load_bp(BP_MODE, 0x11 | (count - 1) << 10 | indirect_count << 16);
}

/* The stage's colour is d + mix(a, b, c), clamped, and its alpha is the vertex's. */
static void set_stage(uint32_t stage, enum color_source a, enum color_source b, enum color_source c,
                      enum color_source d) {
    const uint32_t clamp = 1 << 19;
    load_bp(BP_COLOR_STAGE + 2 * stage, clamp | a << 12 | b << 8 | c << 4 | d);
    load_bp(BP_ALPHA_STAGE + 2 * stage,
            clamp | ZERO_ALPHA << 13 | ZERO_ALPHA << 10 | ZERO_ALPHA << 7 | VERTEX_ALPHA << 4);
}

static void set_constant(uint32_t index, uint32_t red, uint32_t green, uint32_t blue) {
    const uint32_t is_constant = 1 << 23;
    load_bp(BP_CONSTANT_RA + 2 * index, is_constant | 255 << 12 | red);
    load_bp(BP_CONSTANT_BG + 2 * index, is_constant | green << 12 | blue);
}

static void set_up_combiners(uint32_t column, uint32_t row) {
    set_stage_count(column + 1, 0);
    set_stage(0, ZERO, TEXTURE, VERTEX, ZERO);
    for (uint32_t stage = 1; stage <= column; stage++)
        if (row == 2)
            set_stage(stage, ZERO, PREVIOUS, VERTEX, PREVIOUS);
        else
            set_stage(stage, PREVIOUS, row ? VERTEX : TEXTURE, HALF, ZERO);
}

static void set_up_foliage(uint32_t column, uint32_t row) {
    static const enum fog_curve curves[ROWS] = {LINEAR_FOG, EXPONENTIAL_FOG, SQUARED_FOG};
    const uint32_t orthographic = 1 << 20;
    const uint32_t one_half = 0x3f000; /* a float's upper 20 bits */
    set_constant(0, 60 * column, 200, 40 + 70 * row);
    set_constant(1, 90, 110, 70);
    set_alpha_test(column % 2 ? GREATER : LESS, column % 2 ? 64 + 16 * row : 224);
    set_blending(row == 1);
    load_bp(BP_FOG_SCALE, one_half);
    load_bp(BP_FOG_CURVE, orthographic | curves[row] << 21);
    load_bp(BP_FOG_COLOR, 0xa0b0d0);
    set_stage_count(column + 2, 0);
    set_stage(0, ZERO, TEXTURE, CONSTANT, ZERO);
    for (uint32_t stage = 1; stage < column + 2; stage++)
        set_stage(stage, PREVIOUS, stage % 2 ? VERTEX : TEXTURE, CONSTANT, ZERO);
}

static void set_up_water(uint32_t column, uint32_t row, uint32_t frame) {
    const uint32_t ripple = 64 + frame * 23 % 256;
    const uint32_t biased_through_matrix = 7 << 4 | 1 << 9;
    const uint32_t stages = 2 * column + 2;
    /* The top bits of the three columns make the exponent, 15, which scales by a quarter. */
    load_bp(BP_INDIRECT_MATRIX, ripple | 3 << 22);
    load_bp(BP_INDIRECT_MATRIX + 1, (400 - ripple) << 11 | 3 << 22);
    load_bp(BP_INDIRECT_MATRIX + 2, 0);
    set_constant(0, 40, frame * 7 % 256, 220);
    set_constant(1, 128, 96, 64 + frame * 3 % 128);
    set_stage_count(stages, 1);
    set_stage(0, ZERO, TEXTURE, CONSTANT, ZERO);
    for (uint32_t stage = 0; stage < stages; stage++) {
        load_bp(BP_INDIRECT_STAGE + stage, stage % (row + 2) == 0 ? biased_through_matrix : 0);
        if (stage)
            set_stage(stage, PREVIOUS, stage % 2 ? VERTEX : TEXTURE, stage % 3 ? CONSTANT : HALF, ZERO);
    }
}

static void draw_quad(uint32_t column, uint32_t row) {
    static const struct {
        uint16_t s, t;
        uint32_t color;
    } corners[] = {{0, 0, 0xff404000}, {1, 0, 0x40ff4080}, {1, 1, 0x4040ffff}, {0, 1, 0xffffffc0}};
    const uint32_t margin = 4;
    PIPE_8 = DRAW_QUADS;
    PIPE_16 = 4;
    for (uint32_t i = 0; i < 4; i++) {
        PIPE_16 = column * CELL + margin + corners[i].s * (CELL - 2 * margin);
        PIPE_16 = row * CELL + margin + corners[i].t * (CELL - 2 * margin);
        PIPE_16 = scene == FOLIAGE ? corners[i].t * 200 - 100 : 0;
        PIPE_32 = corners[i].color | (scene == FOLIAGE ? 0 : 0xff);
        PIPE_16 = corners[i].s;
        PIPE_16 = corners[i].t;
    }
}

/* Copies the picture to the external frame buffer, and clears it. */
static void show_frame(void) {
    load_bp(BP_COPY_FIRST, 0);
    load_bp(BP_COPY_SIZE, (WIDTH - 1) | (HEIGHT - 1) << 10);
    load_bp(BP_COPY_ADDRESS, FRAME_ADDRESS >> 5);
    load_bp(BP_COPY_STRIDE, WIDTH / 16);
    load_bp(BP_COPY_SCALE, 256);
    load_bp(BP_COPY_FILTER, 21 << 12 | 22 << 18);
    load_bp(BP_COPY_FILTER + 1, 21);
    load_bp(BP_CLEAR_AR, 0xff10);
    load_bp(BP_CLEAR_GB, 0x1030);
    load_bp(BP_CLEAR_DEPTH, 0xffffff);
    load_bp(BP_COPY, 3 | 1 << 11 | 1 << 14);
    /* The pipe is sent on in blocks, and nothing here waits for the graphics processor but this delay. */
    for (int i = 0; i < 16; i++)
        PIPE_32 = 0;
    for (volatile int i = 0; i < 500000; i++)
        continue;
}

void play(void);
void play(void) {
    open_fifo();
    set_up_vertices();
    set_up_texture();
    set_up_pixels();
    for (uint32_t frame = 0;; frame++) {
        for (uint32_t row = 0; row < ROWS; row++)
            for (uint32_t column = 0; column < COLUMNS; column++) {
                if (scene == COMBINERS)
                    set_up_combiners(column, row);
                else if (scene == FOLIAGE)
                    set_up_foliage(column, row);
                else
                    set_up_water(column, row, frame);
                draw_quad(column, row);
            }
        show_frame();
    }
}

/* Sets the stack pointer. */
__asm__(".globl _start\n_start: lis 1, 0x8017\n b play");
