/* Starting a stream, and asking about it. */
#include "bits/bits.h"
#include "bits/cursor.h"

/* Positions are in bits, and must fit a size_t even with one more word added. */
#define MAX_BYTES (SIZE_MAX / 8 - 8)

_Static_assert(sizeof(sj_stream) == 16 + 12 * sizeof(void *), "callers allocate this size");

/*
 * Every field is named, and nothing takes the struct's address, so that it is built in place: gcc
 * otherwise clears a copy with a string instruction, which costs more than a small message.
 */
static inline sj_stream start(uint32_t mode, uint8_t *out, const uint8_t *in, size_t size)
{
    bool good = size == 0 || out || in || mode == SJ_MODE_MEASURE;
    size_t capacity = 8 * (size < MAX_BYTES ? size : MAX_BYTES);
    sj_stream stream;
    stream.pending_ = 0;
    stream.position_ = 0;
    stream.write_end_ = good && mode == SJ_MODE_WRITE ? capacity + 1 : 0;
    stream.read_end_ = in && size >= 8 ? capacity - SJ_WORD_BITS : 0;
    stream.capacity_ = capacity;
    stream.first_align_ = SJ_NOT_ALIGNED;
    stream.out_ = out;
    stream.in_ =
        in ? in : (const uint8_t *)""; /* Borrowing no bytes must not look like a failure. */
    stream.context_ = NULL;
    stream.probe_ = stream.reserved_[0] = stream.reserved_[1] = stream.reserved_[2] = NULL;
    stream.status_ = good ? SJ_STREAM_OK : SJ_STREAM_BAD_ARGUMENT;
    stream.mode_ = mode;
    return stream;
}

sj_stream sj_stream_writer(void *buffer, size_t size)
{
    return start(SJ_MODE_WRITE, buffer, NULL, size);
}

sj_stream sj_stream_reader(const void *data, size_t size)
{
    return start(SJ_MODE_READ, NULL, data, size);
}

sj_stream sj_stream_measurer(void)
{
    return start(SJ_MODE_MEASURE, NULL, NULL, MAX_BYTES);
}

sj_stream sj_stream_prober(sj_probe *probe)
{
    static const uint8_t zeros[8192] = {0};
    sj_stream stream = sj_stream_reader(zeros, sizeof zeros);
    stream.read_end_ = 0; /* The inline paths report nothing. */
    stream.probe_ = probe;
    return stream;
}

size_t sj_stream_finish(sj_stream *stream)
{
    if (!sj_stream_ok(stream)) return 0;
    if (stream->mode_ == SJ_MODE_WRITE) sj_cursor_flush(stream);
    return (stream->position_ + 7) / 8;
}

size_t sj_stream_position(const sj_stream *stream)
{
    return stream ? stream->position_ : 0;
}

bool sj_stream_is_reading(const sj_stream *stream)
{
    return sj_cursor_reading(stream);
}

bool sj_stream_is_measuring(const sj_stream *stream)
{
    return stream && stream->mode_ == SJ_MODE_MEASURE;
}

sj_stream_status sj_stream_failure(const sj_stream *stream)
{
    return stream ? (sj_stream_status)stream->status_ : SJ_STREAM_BAD_ARGUMENT;
}

const char *sj_stream_status_text(sj_stream_status status)
{
    switch (status) {
    case SJ_STREAM_OK: return "ok";
    case SJ_STREAM_PAST_END: return "past the end";
    case SJ_STREAM_BAD_VALUE: return "bad value";
    case SJ_STREAM_BAD_ARGUMENT: return "bad argument";
    }
    return "unknown status";
}

bool sj_stream_fail(sj_stream *stream)
{
    return sj_cursor_fail(stream, SJ_STREAM_BAD_VALUE);
}

void sj_stream_set_context(sj_stream *stream, void *context)
{
    if (stream) stream->context_ = context;
}

void *sj_stream_context(const sj_stream *stream)
{
    return stream ? stream->context_ : NULL;
}

bool sj_stream_object(sj_stream *stream, sj_serialize_fn serialize, void *value)
{
    if (!stream || !serialize) return sj_cursor_fail(stream, SJ_STREAM_BAD_ARGUMENT);
    /* It runs after a failure too, which is what gives its fields their lowest values. */
    return serialize(stream, value) ? sj_stream_ok(stream) : sj_stream_fail(stream);
}
