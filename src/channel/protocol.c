#include "channel/protocol.h"

#include "base/error.h"
#include "base/memory.h"

#include <string.h>

static size_t name_size(const sj_type *type)
{
    return type->name ? strlen(type->name) + 1 : 0;
}

/* Copies the types, with their names end to end from `names` on. */
static void copy_types(sj_type *types, char *names, const sj_schema *schema)
{
    for (uint32_t i = 0; i < schema->type_count; i++) {
        types[i] = sj_schema_type(schema, i);
        size_t size = name_size(&types[i]);
        if (size) types[i].name = memcpy(names, types[i].name, size);
        names += size;
    }
}

sj_result sj_protocol_create(const sj_schema *schema, const sj_allocator *allocator, void *context,
                             bool serving, sj_protocol **protocol, sj_error *error)
{
    sj_schema loaded;
    sj_result result = sj_schema_load(&loaded, schema, error);
    if (result != SJ_OK) return result;
    size_t largest = sj_schema_largest_type(&loaded);
    size_t footprint = sizeof(sj_protocol) + loaded.type_count * sizeof(sj_type) +
                       loaded.channel_count * sizeof(sj_channel) + loaded.max_packet_size +
                       2 * (largest + SJ_STRUCT_ALIGNMENT);
    size_t names_at = footprint;
    for (uint32_t i = 0; i < loaded.type_count; i++) {
        sj_type type = sj_schema_type(&loaded, i);
        footprint += name_size(&type);
    }
    sj_protocol *made = sj_allocate_zeroed(allocator, 1, footprint);
    if (!made) return sj_fail(error, SJ_ERR_MEMORY, "out of memory");

    made->pool.allocator = allocator;
    made->framing = (sj_framing){
        .max_packet_size = loaded.max_packet_size,
        .fragment_above = SJ_WHOLE_PACKET_LIMIT,
        .fragment_size = loaded.packet_fragment_size,
        .max_fragments = (loaded.max_packet_size - 1) / loaded.packet_fragment_size + 1,
    };
    made->context = context;
    made->channel_count = loaded.channel_count;
    made->type_count = loaded.type_count;
    made->footprint = footprint;
    made->types = (void *)(made + 1);
    made->channels = (void *)(made->types + made->type_count);
    made->packet = (void *)(made->channels + made->channel_count);
    made->lent = sj_align_struct(made->packet + loaded.max_packet_size);
    made->checked = sj_align_struct(made->lent + largest);
    for (uint32_t i = 0; i < made->channel_count; i++)
        made->channels[i] = sj_schema_channel(&loaded, i);
    copy_types(made->types, (char *)made + names_at, &loaded);
    made->schema = loaded;
    made->schema.channels = made->channels;
    made->schema.channel_size = sizeof(sj_channel);
    made->schema.types = made->types;
    made->schema.type_size = sizeof(sj_type);
    made->own_direction = serving ? SJ_FROM_SERVER : SJ_FROM_CLIENT;
    made->other_direction = SJ_DIRECTIONS ^ made->own_direction;
    *protocol = made;
    return SJ_OK;
}

void sj_protocol_destroy(sj_protocol *protocol)
{
    if (!protocol) return;
    sj_pool_free(&protocol->pool);
    sj_release(protocol->pool.allocator, protocol, protocol->footprint);
}
