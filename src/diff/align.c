/*
 * Myers' algorithm ("An O(ND) Difference Algorithm and Its Variations") gives the longest subsequence, at a
 * cost quadratic in the number of edits, so each search has a budget. A range that exceeds it is cut at runs
 * of keys that occur once on each side. Where a piece still does, the search that got furthest is kept, and
 * the next starts from there.
 */
#include "diff/align.h"

#include "diff/listing.h"

#include <stdlib.h>

enum {
    EDIT_BUDGET = 256,
    STAGE_BUDGET = 32, /* for the searches that follow a failed one, as their cost for each line is this */
    WINDOW_LENGTH = 3,
    UNREACHED = -1,
};

struct range {
    int32_t old, old_end, new, new_end;
};

struct window {
    uint64_t hash;
    int32_t start;
    bool is_new;
};

struct anchor {
    int32_t old, new;
    int32_t next; /* in the longest chain that starts here */
};

/* A point of the search: after so many edits, on the diagonal where old - new is `diagonal`. */
struct front {
    int32_t edits, diagonal;
};

static bool is_empty(struct range range) {
    return range.old == range.old_end || range.new == range.new_end;
}

/* How far along the old sequence the search came, counted from the start of its range. */
static int32_t *reach(const struct aligner *aligner, struct front front) {
    return &aligner->trace.items[front.edits * (front.edits + 1) / 2 + (front.diagonal + front.edits) / 2];
}

/* Where the last edit before a front leads, or UNREACHED; `from` gets the front that it comes from. */
static int32_t after_edit(const struct aligner *aligner, struct range range, struct front front,
                          struct front *from) {
    struct front by_removal = {front.edits - 1, front.diagonal - 1};
    struct front by_addition = {front.edits - 1, front.diagonal + 1};
    int32_t removal = front.diagonal > -front.edits ? *reach(aligner, by_removal) : UNREACHED;
    int32_t addition = front.diagonal < front.edits ? *reach(aligner, by_addition) : UNREACHED;
    removal = removal != UNREACHED && range.old + removal < range.old_end ? removal + 1 : UNREACHED;
    if (range.new + addition - front.diagonal > range.new_end)
        addition = UNREACHED;
    *from = removal > addition ? by_removal : by_addition;
    return front.edits == 0 ? 0 : removal > addition ? removal : addition;
}

/* Returns whether the budget was enough. `best` gets the front that came furthest. */
static bool search(struct aligner *aligner, const struct alignment *alignment, struct range range,
                   int32_t budget, struct front *best) {
    VECTOR_RESET(aligner->job, aligner->trace, (budget + 1) * (budget + 2) / 2);
    const uint64_t *old = alignment->old + range.old;
    const uint64_t *new = alignment->new + range.new;
    int32_t old_count = range.old_end - range.old;
    int32_t new_count = range.new_end - range.new;
    int32_t furthest = -1;
    for (struct front front = {0}, from; front.edits <= budget; front.edits++) {
        for (front.diagonal = -front.edits; front.diagonal <= front.edits; front.diagonal += 2) {
            int32_t x = after_edit(aligner, range, front, &from);
            int32_t y = x - front.diagonal;
            for (; x != UNREACHED && x < old_count && y < new_count && old[x] == new[y]; x++)
                y++;
            *reach(aligner, front) = x;
            if (x != UNREACHED && x + y > furthest) {
                furthest = x + y;
                *best = front;
            }
            if (furthest == old_count + new_count)
                return true;
        }
    }
    return false;
}

/* Records the matches on the way to a front, and returns the part of the range that lies beyond it. */
static struct range keep(const struct aligner *aligner, const struct alignment *alignment, struct range range,
                         struct front front) {
    struct range rest = range;
    rest.old += *reach(aligner, front);
    rest.new += *reach(aligner, front) - front.diagonal;
    for (struct front from; front.edits >= 0; front = from)
        for (int32_t x = after_edit(aligner, range, front, &from); x < *reach(aligner, front); x++)
            alignment->matches[range.old + x] = range.new + x - front.diagonal;
    return rest;
}

static struct range without_common_end(const struct alignment *alignment, struct range range) {
    while (!is_empty(range) && alignment->old[range.old_end - 1] == alignment->new[range.new_end - 1])
        alignment->matches[--range.old_end] = --range.new_end;
    return range;
}

static void align_by_stages(struct aligner *aligner, const struct alignment *alignment, struct range range) {
    range = without_common_end(alignment, range);
    for (int32_t budget = EDIT_BUDGET; !is_empty(range); budget = STAGE_BUDGET) {
        struct front best = {0};
        search(aligner, alignment, range, budget, &best);
        range = keep(aligner, alignment, range, best);
    }
}

static void add_windows(struct aligner *aligner, const uint64_t *keys, int32_t start, int32_t end,
                        bool is_new) {
    for (; start + WINDOW_LENGTH <= end; start++) {
        uint64_t hash = 0;
        for (int32_t i = 0; i < WINDOW_LENGTH; i++)
            hash = mix(hash, keys[start + i]);
        VECTOR_PUSH(aligner->job, aligner->windows, (struct window){hash, start, is_new});
    }
}

static int compare_windows(const void *left, const void *right) {
    const struct window *a = left;
    const struct window *b = right;
    return a->hash != b->hash ? (a->hash > b->hash) - (a->hash < b->hash) : a->is_new - b->is_new;
}

static int compare_anchors(const void *left, const void *right) {
    return ((const struct anchor *)right)->old - ((const struct anchor *)left)->old;
}

/* The windows that occur once on each side, from the last to the first. */
static void find_anchors(struct aligner *aligner, const struct alignment *alignment, struct range range) {
    aligner->windows.count = aligner->anchors.count = 0;
    add_windows(aligner, alignment->old, range.old, range.old_end, false);
    add_windows(aligner, alignment->new, range.new, range.new_end, true);
    struct window *windows = aligner->windows.items;
    qsort(windows, aligner->windows.count, sizeof *windows, compare_windows);
    for (uint32_t first = 0, end = 0; first < aligner->windows.count; first = end) {
        while (end < aligner->windows.count && windows[end].hash == windows[first].hash)
            end++;
        if (end - first == 2 && !windows[first].is_new && windows[first + 1].is_new)
            VECTOR_PUSH(aligner->job, aligner->anchors,
                        (struct anchor){.old = windows[first].start, .new = windows[first + 1].start});
    }
    if (aligner->anchors.count)
        qsort(aligner->anchors.items, aligner->anchors.count, sizeof(struct anchor), compare_anchors);
}

/* The first anchor of the longest chain that ascends on both sides, by patience sorting; or UNREACHED. */
static int32_t chain_anchors(struct aligner *aligner) {
    struct anchor *anchors = aligner->anchors.items;
    u32_vector *heads = &aligner->heads; /* of the best chain of each length */
    heads->count = 0;
    for (uint32_t i = 0; i < aligner->anchors.count; i++) {
        uint32_t low = 0;
        for (uint32_t high = heads->count; low < high;) {
            uint32_t middle = (low + high) / 2;
            if (anchors[heads->items[middle]].new > anchors[i].new)
                low = middle + 1;
            else
                high = middle;
        }
        anchors[i].next = low ? (int32_t)heads->items[low - 1] : UNREACHED;
        if (low == heads->count)
            VECTOR_PUSH(aligner->job, *heads, i);
        heads->items[low] = i;
    }
    return heads->count ? (int32_t)VECTOR_LAST(*heads) : UNREACHED;
}

static void align_range(struct aligner *aligner, const struct alignment *alignment, struct range range) {
    range = without_common_end(alignment, range);
    if (is_empty(range))
        return;
    struct front best = {0};
    if (search(aligner, alignment, range, EDIT_BUDGET, &best)) {
        keep(aligner, alignment, range, best);
        return;
    }
    find_anchors(aligner, alignment, range);
    for (int32_t i = chain_anchors(aligner); i != UNREACHED; i = aligner->anchors.items[i].next) {
        struct anchor anchor = aligner->anchors.items[i];
        align_by_stages(aligner, alignment,
                        (struct range){range.old, anchor.old + 1, range.new, anchor.new + 1});
        range.old = anchor.old + 1;
        range.new = anchor.new + 1;
    }
    align_by_stages(aligner, alignment, range);
}

/*
 * In repetitive code many subsequences are equally long, and most pair a line with the wrong repetition.
 * So this one wins a tie: lines keep their distance from the start up to some point, and then from the end.
 */
static void prefer_lines_in_place(const struct alignment *alignment, struct range range) {
    const uint64_t *old = alignment->old + range.old;
    const uint64_t *new = alignment->new + range.new;
    int32_t *matches = alignment->matches + range.old;
    int32_t old_count = range.old_end - range.old;
    int32_t new_count = range.new_end - range.new;
    int32_t count = old_count < new_count ? old_count : new_count;
    int32_t removed = old_count - count;
    int32_t added = new_count - count;

    int32_t advantage = 0;
    for (int32_t i = 0; i < old_count; i++)
        advantage += (i < count && old[i + removed] == new[i + added]) - (matches[i] != NOT_ALIGNED);
    int32_t best = advantage;
    int32_t point = 0;
    for (int32_t i = 0; i < count; i++) {
        advantage += (old[i] == new[i]) - (old[i + removed] == new[i + added]);
        point = advantage > best ? i + 1 : point;
        best = advantage > best ? advantage : best;
    }
    for (int32_t i = 0; i < old_count && best >= 0; i++) {
        int32_t other = i < point ? i : i - removed + added;
        bool is_removed = i >= point && i < point + removed;
        matches[i] = !is_removed && old[i] == new[other] ? range.new + other : NOT_ALIGNED;
    }
}

void align_gaps(struct aligner *aligner, const struct alignment *alignment) {
    struct range gap = {0};
    for (; gap.old_end <= alignment->old_count; gap.old_end++) {
        gap.new_end =
            gap.old_end < alignment->old_count ? alignment->matches[gap.old_end] : alignment->new_count;
        if (gap.new_end == NOT_ALIGNED)
            continue;
        align_range(aligner, alignment, gap);
        prefer_lines_in_place(alignment, gap);
        gap.old = gap.old_end + 1;
        gap.new = gap.new_end + 1;
    }
}
