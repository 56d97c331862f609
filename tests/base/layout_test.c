/*
 * Structs that a caller allocates have no padding. They grow at the end, where an old caller's
 * stray bytes would become a new field. What is padded depends on the target, so scripts/cross
 * matters.
 */
#include <sanjuro/fleet.h>
#include <sanjuro/sanjuro.h>
#include <sanjuro/voice.h>
#include <string.h>

#include "support/test.h"

/* The compiler knows where the padding is, so there is no list of fields to keep up to date. */
#ifdef __has_builtin
#if __has_builtin(__builtin_clear_padding)
#define CAN_SEE_PADDING
#endif
#endif

#ifdef CAN_SEE_PADDING
#define EXPECT_PADDING(type, wanted)                                                               \
    do {                                                                                           \
        type object;                                                                               \
        memset(&object, 0xff, sizeof object);                                                      \
        __builtin_clear_padding(&object);                                                          \
        if ((memchr(&object, 0, sizeof object) != NULL) != (wanted))                               \
            fail_msg("%s has %s", #type, (wanted) ? "no padding" : "padding");                     \
    } while (0)
#else
#define EXPECT_PADDING(type, wanted) skip()
#endif

static void public_structs_have_no_padding(void **state)
{
    (void)state;
    EXPECT_PADDING(sj_address, false);
    EXPECT_PADDING(sj_allocator, false);
    EXPECT_PADDING(sj_bytes, false);
    EXPECT_PADDING(sj_channel, false);
    EXPECT_PADDING(sj_channel_status, false);
    EXPECT_PADDING(sj_client_config, false);
    EXPECT_PADDING(sj_conditions, false);
    EXPECT_PADDING(sj_datagram, false);
    EXPECT_PADDING(sj_error, false);
    EXPECT_PADDING(sj_event, false);
    EXPECT_PADDING(sj_fleet_agones_config, false);
    EXPECT_PADDING(sj_fleet_matchers, false);
    EXPECT_PADDING(sj_fleet_reporter_config, false);
    EXPECT_PADDING(sj_fleet_request, false);
    EXPECT_PADDING(sj_int128, false);
    EXPECT_PADDING(sj_link_status, false);
    EXPECT_PADDING(sj_peer, false);
    EXPECT_PADDING(sj_schema, false);
    EXPECT_PADDING(sj_server_config, false);
    EXPECT_PADDING(sj_stream, false);
    EXPECT_PADDING(sj_token_config, false);
    EXPECT_PADDING(sj_token_info, false);
    EXPECT_PADDING(sj_transport, false);
    EXPECT_PADDING(sj_type, false);
    EXPECT_PADDING(sj_uint128, false);
    EXPECT_PADDING(sj_voice_audio_config, false);
    EXPECT_PADDING(sj_voice_audio_status, false);
    EXPECT_PADDING(sj_voice_client_config, false);
    EXPECT_PADDING(sj_voice_client_status, false);
    EXPECT_PADDING(sj_voice_event, false);
    EXPECT_PADDING(sj_voice_link_config, false);
    EXPECT_PADDING(sj_voice_packet, false);
    EXPECT_PADDING(sj_voice_position, false);
    EXPECT_PADDING(sj_voice_relay_config, false);
    EXPECT_PADDING(sj_voice_router_config, false);
    EXPECT_PADDING(sj_voice_settings, false);
    EXPECT_PADDING(sj_voice_source, false);
    EXPECT_PADDING(sj_voice_token, false);
}

struct padded_at_the_end {
    uint32_t word;
    uint8_t byte;
};

static void padding_at_the_end_of_a_struct_is_noticed(void **state)
{
    (void)state;
    EXPECT_PADDING(struct padded_at_the_end, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(public_structs_have_no_padding),
        cmocka_unit_test(padding_at_the_end_of_a_struct_is_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
