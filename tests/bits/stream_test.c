/* Streams as a whole: modes, objects, undoing, and misuse. */
#include "expect.h"

typedef enum weapon {
    SWORD,
    SPEAR,
    BOW
} weapon;

typedef struct player {
    float heading;
    double score;
    bool alive;
    uint8_t health;
    weapon held;
    uint32_t tick;
    sj_uint128 id;
    sj_int128 gold;
    uint8_t key[3];
    char name[8];
    wchar_t clan[4];
} player;

static bool serialize_player(sj_stream *stream, void *value)
{
    player *p = value;
    sj_stream_float(stream, &p->heading, 0.0f, 360.0f, 0.5f);
    sj_stream_raw_double(stream, &p->score);
    sj_stream_bool(stream, &p->alive);
    if (p->alive) sj_stream_uint8(stream, &p->health, 1, 100);
    sj_stream_unsigned(stream, &p->held, sizeof p->held, SWORD, BOW);
    sj_stream_relative(stream, &p->tick, 10);
    sj_stream_bits128(stream, &p->id, 128);
    sj_stream_fixed128(stream, &p->gold, 8, -5, 5);
    sj_stream_bytes(stream, p->key, sizeof p->key);
    sj_stream_string(stream, p->name, sizeof p->name);
    return sj_stream_wstring(stream, p->clan, COUNT_OF(p->clan));
}

static void a_message_in_read_only_memory_is_written_and_measured(void **state)
{
    (void)state;
    static const player sent = {90.0f, 0.5, true, 7, BOW, 12, {1, 2}, {3, 0}, {4}, "ronin", L"ok"};
    union {
        const player *in;
        void *out;
    } message = {&sent};
    uint8_t buffer[64];
    sj_stream writer = sj_stream_writer(buffer, sizeof buffer), measurer = sj_stream_measurer();
    assert_true(sj_stream_object(&writer, serialize_player, message.out));
    assert_true(sj_stream_object(&measurer, serialize_player, message.out));
    assert_in_range(sj_stream_finish(&writer), 1, sj_stream_finish(&measurer));

    player got = {0};
    sj_stream reader = sj_stream_reader(buffer, sj_stream_finish(&writer));
    assert_true(sj_stream_object(&reader, serialize_player, &got));
    assert_int_equal(got.health, 7);
    assert_int_equal(got.held, BOW);
    assert_string_equal(got.name, "ronin");
}

static bool answer_from_context(sj_stream *stream, void *value)
{
    (void)value;
    return *(bool *)sj_stream_context(stream);
}

static void an_object_sees_the_context_and_fails_the_stream_by_returning_false(void **state)
{
    (void)state;
    bool answer = true;
    sj_stream stream = sj_stream_measurer();
    assert_null(sj_stream_context(&stream));
    sj_stream_set_context(&stream, &answer);
    assert_true(sj_stream_object(&stream, answer_from_context, NULL));
    answer = false;
    assert_false(sj_stream_object(&stream, answer_from_context, NULL));
    assert_status(&stream, SJ_STREAM_BAD_VALUE);
    answer = true;
    assert_false(sj_stream_object(&stream, answer_from_context, NULL));
}

static void an_object_read_after_a_failure_gets_its_lowest_values(void **state)
{
    (void)state;
    player got = {.alive = true, .held = BOW, .name = "stale"};
    sj_stream reader = sj_stream_reader(NULL, 0);
    assert_false(sj_stream_bool(&reader, &(bool){true}));
    assert_false(sj_stream_object(&reader, serialize_player, &got));
    assert_status(&reader, SJ_STREAM_PAST_END);
    assert_false(got.alive);
    assert_int_equal(got.held, SWORD);
    assert_string_equal(got.name, "");
}

static void a_stream_knows_its_mode(void **state)
{
    (void)state;
    sj_stream streams[] = {sj_stream_reader(NULL, 0), sj_stream_measurer(),
                           sj_stream_writer(NULL, 0)};
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        assert_true(sj_stream_ok(&streams[i]));
        assert_int_equal(sj_stream_is_reading(&streams[i]), i == 0);
        assert_int_equal(sj_stream_is_measuring(&streams[i]), i == 1);
    }
}

static void an_earlier_copy_undoes_writes_and_failures(void **state)
{
    (void)state;
    for (size_t size = 2; size <= 16; size++) {
        uint8_t buffer[16];
        sj_stream writer = sj_stream_writer(buffer, size);
        sj_stream_bits(&writer, &(uint32_t){5}, 3);
        sj_stream before = writer;
        while (sj_stream_bits(&writer, &(uint32_t){127}, 7))
            continue;
        writer = before;
        assert_int_equal(sj_stream_finish(&writer), 1);
        assert_int_equal(buffer[0], 5);
        assert_true(sj_stream_bits(&writer, &(uint32_t){0x21}, 7));
        assert_int_equal(sj_stream_finish(&writer), 2);
        assert_memory_equal(buffer, "\x0d\x01", 2);
    }
}

static void a_missing_value_or_buffer_is_a_bad_argument(void **state)
{
    (void)state;
    assert_misuse(sj_stream_bool(s, NULL));
    assert_misuse(sj_stream_uint(s, NULL, 0, 1));
    assert_misuse(sj_stream_int(s, NULL, 0, 1));
    assert_misuse(sj_stream_bits128(s, NULL, 1));
    assert_misuse(sj_stream_fixed(s, NULL, 4, 8, 0, 1));
    assert_misuse(sj_stream_fixed128(s, NULL, 8, 0, 1));
    assert_misuse(sj_stream_relative(s, NULL, 0));
    assert_misuse(sj_stream_float(s, NULL, 0.0f, 1.0f, 0.5f));
    assert_misuse(sj_stream_raw_float(s, NULL));
    assert_misuse(sj_stream_bytes(s, NULL, 1));
    assert_misuse(sj_stream_string(s, NULL, 1));
    assert_misuse(sj_stream_wstring(s, NULL, 1));
    assert_misuse(sj_stream_object(s, NULL, s));

    sj_stream writer = sj_stream_writer(NULL, 16), reader = sj_stream_reader(NULL, 16);
    assert_false(sj_stream_bool(&writer, &(bool){true}));
    assert_false(sj_stream_bool(&reader, &(bool){true}));
    assert_status(&writer, SJ_STREAM_BAD_ARGUMENT);
    assert_status(&reader, SJ_STREAM_BAD_ARGUMENT);
}

static void a_missing_stream_gives_zero(void **state)
{
    (void)state;
    sj_stream_set_context(NULL, state);
    assert_null(sj_stream_context(NULL));
    assert_false(sj_stream_ok(NULL) || sj_stream_is_reading(NULL) || sj_stream_is_measuring(NULL));
    assert_false(sj_stream_fail(NULL) || sj_stream_object(NULL, answer_from_context, NULL));
    assert_int_equal(sj_stream_finish(NULL) + sj_stream_position(NULL), 0);
    assert_status(NULL, SJ_STREAM_BAD_ARGUMENT);
}

static void every_status_has_its_own_words(void **state)
{
    (void)state;
    for (int a = 0; a <= SJ_STREAM_BAD_ARGUMENT + 1; a++)
        for (int b = 0; b < a; b++)
            assert_string_not_equal(sj_stream_status_text((sj_stream_status)a),
                                    sj_stream_status_text((sj_stream_status)b));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_in_read_only_memory_is_written_and_measured),
        cmocka_unit_test(an_object_sees_the_context_and_fails_the_stream_by_returning_false),
        cmocka_unit_test(an_object_read_after_a_failure_gets_its_lowest_values),
        cmocka_unit_test(a_stream_knows_its_mode),
        cmocka_unit_test(an_earlier_copy_undoes_writes_and_failures),
        cmocka_unit_test(a_missing_value_or_buffer_is_a_bad_argument),
        cmocka_unit_test(a_missing_stream_gives_zero),
        cmocka_unit_test(every_status_has_its_own_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
