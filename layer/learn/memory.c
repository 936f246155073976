/* Hands out pieces of a few large mapped buffers, since drivers allow few allocations. */
#include "learn/learn.h"

#include <stdlib.h>

enum {
    CHUNK_BYTES = 4 << 20,
    PIECE_ALIGNMENT = 64,
};

struct memory_chunk {
    struct memory_chunk *next;
    VkBuffer buffer;
    VkDeviceMemory memory;
};

static bool chunk_fill(const struct learner *learner, struct memory_chunk *chunk,
                       struct shared_memory *whole) {
    VkDevice device = learner->device->handle;
    const VkBufferCreateInfo buffer = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = whole->size,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
    };
    if (learner->next.CreateBuffer(device, &buffer, NULL, &chunk->buffer) != VK_SUCCESS)
        return false;
    VkMemoryRequirements needs;
    learner->next.GetBufferMemoryRequirements(device, chunk->buffer, &needs);
    const VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const VkMemoryAllocateInfo memory = {
        VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size,
        physical_device_coherent_type(&learner->device->physical, needs.memoryTypeBits)};
    void *mapped = NULL;
    if (learner->next.AllocateMemory(device, &memory, NULL, &chunk->memory) != VK_SUCCESS ||
        learner->next.BindBufferMemory(device, chunk->buffer, chunk->memory, 0) != VK_SUCCESS ||
        learner->next.MapMemory(device, chunk->memory, 0, VK_WHOLE_SIZE, 0, &mapped) != VK_SUCCESS)
        return false;
    PFN_vkGetBufferDeviceAddress get_address = learner->device->physical.api_version >= VK_API_VERSION_1_2
                                                   ? learner->next.GetBufferDeviceAddress
                                                   : learner->next.GetBufferDeviceAddressKHR;
    whole->words = memset(mapped, 0, whole->size);
    whole->address =
        get_address(device, &(VkBufferDeviceAddressInfo){VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL,
                                                         chunk->buffer});
    return true;
}

static void chunk_destroy(const struct learner *learner, struct memory_chunk *chunk) {
    learner->next.DestroyBuffer(learner->device->handle, chunk->buffer, NULL);
    learner->next.FreeMemory(learner->device->handle, chunk->memory, NULL);
    free(chunk);
}

static void add_chunk(struct learner *learner, struct job *job, size_t size) {
    struct memory_chunk *chunk = calloc(1, sizeof *chunk);
    if (!chunk)
        job_fail(job, VKHONE_NO_MEMORY, "out of memory");
    struct shared_memory whole = {.size = size};
    if (!chunk_fill(learner, chunk, &whole)) {
        chunk_destroy(learner, chunk);
        job_fail(job, VKHONE_NO_MEMORY, "the driver has no memory for samples");
    }
    chunk->next = learner->chunks;
    learner->chunks = chunk;
    learner->unused = whole;
}

struct shared_memory memory_take(struct learner *learner, struct job *job, size_t size) {
    size += -size % PIECE_ALIGNMENT;
    if (size > learner->unused.size)
        add_chunk(learner, job, size > CHUNK_BYTES ? size : CHUNK_BYTES);
    struct shared_memory piece = {learner->unused.words, learner->unused.address, size};
    learner->unused.words += size / sizeof(uint32_t);
    learner->unused.address += size;
    learner->unused.size -= size;
    return piece;
}

void memory_finish(struct learner *learner) {
    for (struct memory_chunk *chunk; (chunk = learner->chunks); chunk_destroy(learner, chunk))
        learner->chunks = chunk->next;
}
