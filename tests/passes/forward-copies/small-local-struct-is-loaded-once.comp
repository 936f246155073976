// MUST: code("OpCompositeExtract") == 2
// Loading a member where it is used would move a scratch access into the branch, which is slower.
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data { uint data[]; };
struct Item { uint key, value; };
void main() {
    Item items[100];
    for (uint i = 0u; i < data[100]; i++) items[i] = Item(i, i * i);
    Item item = items[data[7]];
    if (item.key != 3u) data[0] = item.value;
}
