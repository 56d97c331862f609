#include "cargo.h"

#include "support/heap.h"

static uint8_t byte_at(cargo what, size_t offset)
{
    return (uint8_t)(((uint32_t)offset + what.number * 77 + what.size) * 2654435761u >> 24);
}

uint8_t *cargo_bytes(cargo what)
{
    uint8_t *data = must_allocate((size_t)what.size + 1);
    for (size_t i = 0; i < what.size; i++)
        data[i] = byte_at(what, i);
    return data;
}

bool cargo_matches(cargo what, size_t offset, const uint8_t *data, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (data[i] != byte_at(what, offset + i)) return false;
    return true;
}

/* Makes its bytes on the way out and checks them on the way in, so that the struct stays small. */
static bool serialize_note(sj_stream *stream, void *value)
{
    cargo *note = value;
    sj_stream_bits(stream, &note->number, 32);
    sj_stream_uint(stream, &note->size, 0, NOTE_LIMIT);
    bool reading = sj_stream_is_reading(stream);
    size_t done = 0;
    do {
        uint8_t piece[16384];
        size_t count = note->size - done < sizeof piece ? note->size - done : sizeof piece;
        for (size_t i = 0; !reading && i < count; i++)
            piece[i] = byte_at(*note, done + i);
        if (!sj_stream_bytes(stream, piece, count)) return false;
        if (reading && !cargo_matches(*note, done, piece, count)) return false;
        done += count;
    } while (done < note->size);
    return true;
}

static bool serialize_mark(sj_stream *stream, void *value)
{
    return sj_stream_uint(stream, &((cargo *)value)->number, 0, MARK_LIMIT);
}

static bool serialize_tiny(sj_stream *stream, void *value)
{
    return sj_stream_bits(stream, &((cargo *)value)->number, 8);
}

static bool serialize_label(sj_stream *stream, void *value)
{
    return sj_stream_bits(stream, &((cargo *)value)->number, 32);
}

const sj_type CARGO_TYPES[TYPE_COUNT] = {
    [NOTE] = SJ_TYPE(cargo, serialize_note),         [MARK] = SJ_TYPE(cargo, serialize_mark),
    [TINY] = SJ_TYPE(cargo, serialize_tiny),         [PING] = {.name = "ping"},
    [BLOCK] = SJ_BLOCK_TYPE(cargo, serialize_label),
};
