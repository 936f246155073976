// The first round has the index -1, which a chain may not take as a constant.
// MUST: n("OpLoopMerge") == 0 and n("OpCopyObject") == 1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
void main() {
    uint previous[4];
    int first = int(data[5] & 1u) + 1;
    for (int i = 0; i < 4; i++) {
        previous[i] = 0u;
        if (i >= first)
            previous[i] = data[i - 1];
    }
    data[0] = previous[0] + previous[1] + 3u * previous[2] + previous[3];
}
