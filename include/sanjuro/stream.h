/**
 * Bit streams: one function per type reads, writes and measures it. They need no client or server.
 *
 *     static bool serialize_player(sj_stream *stream, void *value)
 *     {
 *         struct player *player = value;
 *         sj_stream_float(stream, &player->heading, 0.0f, 360.0f, 0.5f);
 *         sj_stream_bool(stream, &player->alive);
 *         if (player->alive) sj_stream_uint8(stream, &player->health, 1, 100);
 *         return sj_stream_ok(stream);
 *     }
 *
 * Nothing describes itself: both ends must run the same operations with the same bounds.
 *
 * Rules for every operation:
 * - It returns whether the stream is still good. The first failure sticks, so one check at the end
 *   is enough.
 * - A failed read stores the lowest value allowed, so a branch on it, or a loop that it counts, is
 *   safe; any other loop must test sj_stream_ok(). Where wrong bounds allow none, it stores zero.
 * - Writing and measuring never store through the value pointer, and refuse the same values.
 *
 * What is `static inline` here is shorthand for exported functions, which are all that a binding
 * for another language needs: sj_stream_unsigned(), sj_stream_signed() and sj_stream_failure().
 */
#ifndef SANJURO_STREAM_H
#define SANJURO_STREAM_H

#include "core.h"

#include <string.h>

SJ_BEGIN_DECLS

/**
 * A position in a buffer. It owns nothing and needs no cleanup. Assigning an earlier copy back
 * undoes everything since, a failure included. The size is fixed; the fields are private.
 */
typedef struct sj_stream {
    uint64_t pending_; /* The written bits of a word that is not yet full. */
    size_t position_;  /* In bits, as are the next four. */
    size_t write_end_; /* A write must end before this. Zero unless a good writer. */
    size_t read_end_;  /* Before this, eight bytes can be loaded. Zero unless a good reader. */
    size_t capacity_;
    size_t first_align_;
    uint8_t *out_;
    const uint8_t *in_;
    void *context_;
    void *probe_;
    void *reserved_[3];
    uint32_t status_;
    uint32_t mode_;
} sj_stream;

typedef enum sj_stream_status SJ_INT_ {
    SJ_STREAM_OK = 0,
    SJ_STREAM_PAST_END = 1,    /**< A writer ran out of room, or a reader out of data. */
    SJ_STREAM_BAD_VALUE = 2,   /**< Out of range, malformed, or refused by sj_stream_fail(). */
    SJ_STREAM_BAD_ARGUMENT = 3 /**< A NULL pointer or impossible bounds: a bug in the caller. */
} sj_stream_status;

/** Reads, writes or measures `value`. Returning false fails the stream. */
typedef bool (*sj_serialize_fn)(sj_stream *stream, void *value);

/**
 * Starts writing; end with sj_stream_finish(). `buffer` is borrowed while the stream is in use. It
 * needs no alignment, clearing or slack, but any of its `size` bytes may be overwritten.
 */
SJ_API sj_stream sj_stream_writer(void *buffer, size_t size);

/** Starts reading. `data` is borrowed while the stream is in use; nothing past it is touched. */
SJ_API sj_stream sj_stream_reader(const void *data, size_t size);

/** Starts counting bits. Each alignment counts as 7, so the sum is enough at any starting bit. */
SJ_API sj_stream sj_stream_measurer(void);

/**
 * Stores a writer's last bits, and zeros up to a whole byte. Returns the length so far in bytes, in
 * any mode, or 0 if the stream has failed. The stream can go on, and be finished again.
 */
SJ_API size_t sj_stream_finish(sj_stream *stream);

/** The bits read, written or counted so far. */
SJ_API size_t sj_stream_position(const sj_stream *stream);

/** The stream's mode. A writer is neither. */
SJ_API bool sj_stream_is_reading(const sj_stream *stream);
SJ_API bool sj_stream_is_measuring(const sj_stream *stream);

/** The first failure, or SJ_STREAM_OK. */
SJ_API sj_stream_status sj_stream_failure(const sj_stream *stream);
static inline bool sj_stream_ok(const sj_stream *stream);

/** A few static words for a status, such as "bad value". Never NULL. */
SJ_API const char *sj_stream_status_text(sj_stream_status status);

/** Refuses a value by a rule of your own, as SJ_STREAM_BAD_VALUE. Returns false. */
SJ_API bool sj_stream_fail(sj_stream *stream);

/** A pointer for serialize functions, such as to a table that both ends share. NULL at first. */
SJ_API void sj_stream_set_context(sj_stream *stream, void *context);
SJ_API void *sj_stream_context(const sj_stream *stream);

/** Runs `serialize` in place, with no framing, and fails the stream if it returns false. */
SJ_API bool sj_stream_object(sj_stream *stream, sj_serialize_fn serialize, void *value);

/** One bit. */
static inline bool sj_stream_bool(sj_stream *stream, bool *value);

/**
 * An integer from `min` to `max`, in as many bits as `max - min` has: none if they are equal. The
 * bounds must fit the variable, whose type does not show on the wire.
 */
static inline bool sj_stream_uint(sj_stream *stream, uint32_t *value, uint32_t min, uint32_t max);
static inline bool sj_stream_uint8(sj_stream *stream, uint8_t *value, uint32_t min, uint32_t max);
static inline bool sj_stream_uint16(sj_stream *stream, uint16_t *value, uint32_t min, uint32_t max);
static inline bool sj_stream_uint64(sj_stream *stream, uint64_t *value, uint64_t min, uint64_t max);
static inline bool sj_stream_int(sj_stream *stream, int32_t *value, int32_t min, int32_t max);
static inline bool sj_stream_int8(sj_stream *stream, int8_t *value, int32_t min, int32_t max);
static inline bool sj_stream_int16(sj_stream *stream, int16_t *value, int32_t min, int32_t max);
static inline bool sj_stream_int64(sj_stream *stream, int64_t *value, int64_t min, int64_t max);

/** The same for any integer or enumeration whose `size` is 1, 2, 4 or 8 bytes. */
SJ_API bool sj_stream_unsigned(sj_stream *stream, void *value, size_t size, uint64_t min,
                               uint64_t max);
SJ_API bool sj_stream_signed(sj_stream *stream, void *value, size_t size, int64_t min, int64_t max);

/** An integer from 0 to 2^`count` - 1, in `count` bits: at most as many as the variable has. */
static inline bool sj_stream_bits(sj_stream *stream, uint32_t *value, uint32_t count);
static inline bool sj_stream_bits8(sj_stream *stream, uint8_t *value, uint32_t count);
static inline bool sj_stream_bits16(sj_stream *stream, uint16_t *value, uint32_t count);
static inline bool sj_stream_bits64(sj_stream *stream, uint64_t *value, uint32_t count);

/** The number `high` * 2^64 + `low`. */
typedef struct sj_uint128 {
    uint64_t low;
    uint64_t high;
} sj_uint128;

typedef struct sj_int128 {
    uint64_t low;
    int64_t high;
} sj_int128;

/** As sj_stream_bits() and sj_stream_int(), up to 128 bits. */
SJ_API bool sj_stream_bits128(sj_stream *stream, sj_uint128 *value, uint32_t count);
SJ_API bool sj_stream_int128(sj_stream *stream, sj_int128 *value, sj_int128 min, sj_int128 max);

/**
 * An integer above `previous`, in 1 bit for the very next and up to 38 for a distant one. Both are
 * at most INT32_MAX. If `previous` is that, no value is allowed and a read stores INT32_MAX.
 */
SJ_API bool sj_stream_relative(sj_stream *stream, uint32_t *value, uint32_t previous);

/**
 * A float rounded to one of evenly spaced points from `min` to `max`, about `step` apart, with the
 * same result on every platform. A value outside the bounds is clamped; NaN and infinity are
 * refused. Rounding can leave the highest point just above `max`.
 */
SJ_API bool sj_stream_float(sj_stream *stream, float *value, float min, float max, float step);

/** All 32 or 64 bits, unchanged: a peer can send NaN or infinity. A failed read stores zero. */
SJ_API bool sj_stream_raw_float(sj_stream *stream, float *value);
SJ_API bool sj_stream_raw_double(sj_stream *stream, double *value);

/**
 * A fixed-point number: a signed integer of `size` 1, 2, 4 or 8 bytes that holds a real value times
 * 2^`fraction_bits`. The bounds are in whole units, and must fit the variable once scaled.
 */
SJ_API bool sj_stream_fixed(sj_stream *stream, void *value, size_t size, uint32_t fraction_bits,
                            int64_t min, int64_t max);
SJ_API bool sj_stream_fixed128(sj_stream *stream, sj_int128 *value, uint32_t fraction_bits,
                               int64_t min, int64_t max);

/** Zero bits up to the next byte boundary. */
SJ_API bool sj_stream_align(sj_stream *stream);

/** Aligns, then copies `count` bytes. The count is not sent. A failed read stores zeros. */
SJ_API bool sj_stream_bytes(sj_stream *stream, void *data, size_t count);

/**
 * Well-formed UTF-8 that fits, with its terminator, in `size` bytes. `size` is a bound that both
 * ends share, not the length of this text. Aligns. A failed read stores the empty string.
 */
SJ_API bool sj_stream_string(sj_stream *stream, char *text, size_t size);

/**
 * The same for UTF-16 or UTF-32, whichever wchar_t holds here, in 32 bits per UTF-16 unit and
 * without aligning. `text` has room for `size` elements. A character above U+FFFF counts as two on
 * every platform.
 */
SJ_API bool sj_stream_wstring(sj_stream *stream, wchar_t *text, size_t size);

/**
 * To and from fixed point. The first rounds ties away from zero, saturates, and turns NaN into 0.
 * Both give 0 if `fraction_bits` is above 63.
 */
SJ_API int64_t sj_fixed_from_double(double real, uint32_t fraction_bits);
SJ_API double sj_fixed_to_double(int64_t fixed, uint32_t fraction_bits);

/** Maps 0, -1, 1, -2 to 0, 1, 2, 3 and back, so that numbers near zero need few bits. */
SJ_API uint64_t sj_zigzag_encode(int64_t number);
SJ_API int64_t sj_zigzag_decode(uint64_t code);

/*
 * The rest is implementation. Names that end in an underscore are not for callers. It is compiled
 * into programs all the same, so the fields that it uses keep their place and meaning for ever.
 */

#if defined(__GNUC__)
#define SJ_INLINE_ static inline __attribute__((always_inline))
#define SJ_LIKELY_(condition) __builtin_expect(!!(condition), 1)
#else
#define SJ_INLINE_ static inline
#define SJ_LIKELY_(condition) (condition)
#endif

SJ_INLINE_ uint64_t sj_little_endian_(uint64_t word)
{
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    return __builtin_bswap64(word);
#else
    return word;
#endif
}

SJ_INLINE_ uint32_t sj_bit_length_(uint64_t number)
{
#if defined(__GNUC__)
    return number ? 64 - (uint32_t)__builtin_clzll(number) : 0;
#else
    uint32_t length = 0;
    for (uint32_t half = 32; half > 0; half /= 2)
        if (number >> length >> half) length += half;
    return length + (number != 0);
#endif
}

SJ_INLINE_ uint64_t sj_ones_(size_t count)
{
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

/* Up to 64 bits, for which there is room. The buffer gets a word only once it is full. */
SJ_INLINE_ void sj_stream_put_(sj_stream *stream, uint64_t bits, uint32_t count)
{
    size_t position = stream->position_;
    uint32_t used = (uint32_t)(position % 64);
    uint64_t word = stream->pending_ | bits << used;
    if (used + count >= 64) {
        uint64_t bytes = sj_little_endian_(word);
        memcpy(stream->out_ + position / 64 * 8, &bytes, sizeof bytes);
        word = bits >> 1 >> (63 - used);
    }
    stream->pending_ = word;
    stream->position_ = position + count;
}

/* At least 57 bits, before `read_end_`. */
SJ_INLINE_ uint64_t sj_stream_peek_(const sj_stream *stream)
{
    uint64_t bytes;
    memcpy(&bytes, stream->in_ + stream->position_ / 8, sizeof bytes);
    return sj_little_endian_(bytes) >> (stream->position_ % 8);
}

/* Reading into an uninitialized variable is right, but GCC cannot tell that a stream is a reader.
 */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
SJ_INLINE_ uint64_t sj_integer_load_(const void *value, size_t size)
{
    if (size == 1) return *(const uint8_t *)value;
    if (size == 2) return *(const uint16_t *)value;
    if (size == 4) return *(const uint32_t *)value;
    return *(const uint64_t *)value;
}
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif

SJ_INLINE_ void sj_integer_store_(void *value, size_t size, uint64_t number)
{
    if (size == 1) *(uint8_t *)value = (uint8_t)number;
    if (size == 2) *(uint16_t *)value = (uint16_t)number;
    if (size == 4) *(uint32_t *)value = (uint32_t)number;
    if (size == 8) *(uint64_t *)value = number;
}

/*
 * The common case: a good value, well inside the buffer. Otherwise it changes nothing and returns
 * false, so that the library alone decides what is an error.
 */
SJ_INLINE_ bool sj_stream_quick_(sj_stream *stream, void *value, size_t size, uint64_t min,
                                 uint64_t range, uint32_t count)
{
#ifdef __clang_analyzer__
    if (stream) return false; /* Like GCC above, it would take a reader for a writer. */
#endif
    if (!stream || !value || count > 56) return false;
    size_t position = stream->position_;
    if (position + count < stream->write_end_) {
        uint64_t offset = (sj_integer_load_(value, size) - min) & sj_ones_(8 * size);
        if (!SJ_LIKELY_(offset <= range)) return false;
        sj_stream_put_(stream, offset, count);
        return true;
    }
    if (!SJ_LIKELY_(position < stream->read_end_)) return false;
    uint64_t offset = sj_stream_peek_(stream) & sj_ones_(count);
    if (!SJ_LIKELY_(offset <= range)) return false;
    sj_integer_store_(value, size, min + offset);
    stream->position_ = position + count;
    return true;
}

SJ_INLINE_ bool sj_unsigned_fits_(size_t size, uint64_t min, uint64_t max)
{
    return min <= max && max <= sj_ones_(8 * size);
}

SJ_INLINE_ bool sj_signed_fits_(size_t size, int64_t min, int64_t max)
{
    int64_t highest = (int64_t)sj_ones_(8 * size - 1);
    return -highest - 1 <= min && min <= max && max <= highest;
}

SJ_INLINE_ bool sj_stream_unsigned_(sj_stream *stream, void *value, size_t size, uint64_t min,
                                    uint64_t max)
{
    return (sj_unsigned_fits_(size, min, max) &&
            sj_stream_quick_(stream, value, size, min, max - min, sj_bit_length_(max - min))) ||
           sj_stream_unsigned(stream, value, size, min, max);
}

SJ_INLINE_ bool sj_stream_signed_(sj_stream *stream, void *value, size_t size, int64_t min,
                                  int64_t max)
{
    uint64_t range = (uint64_t)max - (uint64_t)min;
    return (sj_signed_fits_(size, min, max) &&
            sj_stream_quick_(stream, value, size, (uint64_t)min, range, sj_bit_length_(range))) ||
           sj_stream_signed(stream, value, size, min, max);
}

SJ_INLINE_ bool sj_stream_bits_(sj_stream *stream, void *value, size_t size, uint32_t count)
{
    /* Crossed bounds make the library report a bad argument. */
    if (count > 8 * size) return sj_stream_unsigned(stream, value, size, 1, 0);
    return sj_stream_quick_(stream, value, size, 0, sj_ones_(count), count) ||
           sj_stream_unsigned(stream, value, size, 0, sj_ones_(count));
}

SJ_INLINE_ bool sj_stream_ok(const sj_stream *stream)
{
    return stream && stream->status_ == SJ_STREAM_OK;
}

SJ_INLINE_ bool sj_stream_bool(sj_stream *stream, bool *value)
{
    return sj_stream_bits_(stream, value, sizeof *value, 1);
}

SJ_INLINE_ bool sj_stream_uint(sj_stream *stream, uint32_t *value, uint32_t min, uint32_t max)
{
    return sj_stream_unsigned_(stream, value, sizeof *value, min, max);
}

SJ_INLINE_ bool sj_stream_uint8(sj_stream *stream, uint8_t *value, uint32_t min, uint32_t max)
{
    return sj_stream_unsigned_(stream, value, sizeof *value, min, max);
}

SJ_INLINE_ bool sj_stream_uint16(sj_stream *stream, uint16_t *value, uint32_t min, uint32_t max)
{
    return sj_stream_unsigned_(stream, value, sizeof *value, min, max);
}

SJ_INLINE_ bool sj_stream_uint64(sj_stream *stream, uint64_t *value, uint64_t min, uint64_t max)
{
    return sj_stream_unsigned_(stream, value, sizeof *value, min, max);
}

SJ_INLINE_ bool sj_stream_int(sj_stream *stream, int32_t *value, int32_t min, int32_t max)
{
    return sj_stream_signed_(stream, value, sizeof *value, min, max);
}

SJ_INLINE_ bool sj_stream_int8(sj_stream *stream, int8_t *value, int32_t min, int32_t max)
{
    return sj_stream_signed_(stream, value, sizeof *value, min, max);
}

SJ_INLINE_ bool sj_stream_int16(sj_stream *stream, int16_t *value, int32_t min, int32_t max)
{
    return sj_stream_signed_(stream, value, sizeof *value, min, max);
}

SJ_INLINE_ bool sj_stream_int64(sj_stream *stream, int64_t *value, int64_t min, int64_t max)
{
    return sj_stream_signed_(stream, value, sizeof *value, min, max);
}

SJ_INLINE_ bool sj_stream_bits(sj_stream *stream, uint32_t *value, uint32_t count)
{
    return sj_stream_bits_(stream, value, sizeof *value, count);
}

SJ_INLINE_ bool sj_stream_bits8(sj_stream *stream, uint8_t *value, uint32_t count)
{
    return sj_stream_bits_(stream, value, sizeof *value, count);
}

SJ_INLINE_ bool sj_stream_bits16(sj_stream *stream, uint16_t *value, uint32_t count)
{
    return sj_stream_bits_(stream, value, sizeof *value, count);
}

SJ_INLINE_ bool sj_stream_bits64(sj_stream *stream, uint64_t *value, uint32_t count)
{
    return sj_stream_bits_(stream, value, sizeof *value, count);
}

#undef SJ_INLINE_
#undef SJ_LIKELY_

SJ_END_DECLS

#endif
