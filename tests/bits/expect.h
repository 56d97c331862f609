#ifndef SJ_TESTS_EXPECT_H
#define SJ_TESTS_EXPECT_H

#include "support/test.h"

#include <sanjuro/stream.h>

/* Compares names, so that a failure can be read. */
#define assert_status(stream, want)                                                                \
    assert_string_equal(sj_stream_status_text(sj_stream_failure(stream)),                          \
                        sj_stream_status_text(want))

/* Runs `call` on a new stream `s` in each mode, and expects a bad argument every time. */
#define assert_misuse(call)                                                                        \
    for (int mode = 0; mode < 3; mode++) {                                                         \
        uint8_t room[32] = {0};                                                                    \
        sj_stream all[] = {sj_stream_writer(room, sizeof room), sj_stream_measurer(),              \
                           sj_stream_reader(room, sizeof room)};                                   \
        sj_stream *s = &all[mode];                                                                 \
        assert_false(call);                                                                        \
        assert_status(s, SJ_STREAM_BAD_ARGUMENT);                                                  \
    }

/* Runs `call` on a new writer and a new measurer `s`, and expects this status of both. */
#define assert_writes(call, want)                                                                  \
    for (int mode = 0; mode < 2; mode++) {                                                         \
        uint8_t room[64];                                                                          \
        sj_stream both[] = {sj_stream_writer(room, sizeof room), sj_stream_measurer()};            \
        sj_stream *s = &both[mode];                                                                \
        assert_int_equal(call, (want) == SJ_STREAM_OK);                                            \
        assert_status(s, want);                                                                    \
    }

#endif
