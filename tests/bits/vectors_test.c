/* Every operation against what the reference produced. */
#include "operation.h"
#include "support/vectors.h"

#include <stdlib.h>

#define ROOM 128

static sj_int128 hex_field(const vector *v, const char *key)
{
    uint8_t bytes[16];
    uint64_t low = 0, high = 0;
    size_t size = vector_bytes(v, key, bytes, sizeof bytes);
    for (size_t i = 0; i < size; i++) {
        high = high << 8 | low >> 56;
        low = low << 8 | bytes[i];
    }
    return (sj_int128){low, (int64_t)high};
}

static sj_int128 decimal_field(const vector *v, const char *key)
{
    return (sj_int128){(uint64_t)vector_i64(v, key), 0};
}

static float float_field(const vector *v, const char *key)
{
    return variable_of(hex_field(v, key), sizeof(float)).real;
}

static operation parse_kind(const vector *v)
{
    static const struct {
        const char *name;
        operation_kind kind;
        size_t size;
        const char *number;
    } rows[] = {
        {"bool", OP_BOOL, sizeof(bool), NULL},   {"bits", OP_BITS, 8, "count"},
        {"uint128", OP_BITS, 16, NULL},          {"int", OP_SIGNED, 4, NULL},
        {"int64", OP_SIGNED, 8, NULL},           {"int128", OP_SIGNED, 16, NULL},
        {"fixed", OP_FIXED, 0, "fraction_bits"}, {"int_relative", OP_RELATIVE, 4, "previous"},
        {"float", OP_RAW_FLOAT, 4, NULL},        {"double", OP_RAW_FLOAT, 8, NULL},
        {"compressed_float", OP_FLOAT, 4, NULL}, {"align", OP_ALIGN, 0, NULL},
        {"bytes", OP_BYTES, 0, "count"},         {"string", OP_STRING, 0, "buffer_size"},
        {"wstring", OP_WIDE, 4, "buffer_size"},
    };
    size_t i = 0;
    while (i + 1 < COUNT_OF(rows) && !vector_is(v, "op", rows[i].name))
        i++;
    vector_check(v, vector_is(v, "op", rows[i].name));
    uint32_t number = rows[i].number ? (uint32_t)vector_u64(v, rows[i].number) : 128;
    return (operation){.kind = rows[i].kind, .size = rows[i].size, .number = number};
}

static operation parse_operation(const vector *v)
{
    operation op = parse_kind(v);
    if (op.kind == OP_FIXED) op.size = (size_t)(vector_u64(v, "integer_bits") + op.number) / 8;
    if (op.kind == OP_FLOAT) {
        op.low = float_field(v, "min");
        op.high = float_field(v, "max");
        op.step = float_field(v, "res");
    } else if (vector_has(v, "min")) {
        bool hex = vector_is(v, "op", "int128");
        op.min = (hex ? hex_field : decimal_field)(v, "min");
        op.max = (hex ? hex_field : decimal_field)(v, "max");
    }
    return op;
}

static variable parse_value(const vector *v, const operation *op, const char *key)
{
    variable value = {0};
    char code[8];
    size_t length = 0;
    switch (op->kind) {
    case OP_ALIGN: return value;
    case OP_BYTES:
    case OP_STRING: vector_bytes(v, key, value.bytes, sizeof value.bytes - 1); return value;
    case OP_WIDE:
        for (const char *list = vector_text(v, key); vector_split(&list, ',', code, sizeof code);)
            length = variable_append(&value, op->size, length, (uint32_t)strtoul(code, NULL, 16));
        return value;
    default: break;
    }
    bool decimal =
        op->kind == OP_BOOL || op->kind == OP_RELATIVE || (op->kind == OP_SIGNED && op->size < 16);
    return variable_of((decimal ? decimal_field : hex_field)(v, key), op->size);
}

/* Returns the position after the leading ones. */
static size_t pass_lead(const vector *v, sj_stream *stream)
{
    uint32_t lead = (uint32_t)vector_u64(v, "lead"), ones = (UINT32_C(1) << lead) - 1;
    vector_check(v, sj_stream_bits(stream, &ones, lead));
    return lead;
}

static void check_read(const vector *v, const operation *op, const uint8_t *data, size_t size)
{
    sj_stream reader = sj_stream_reader(data, size);
    size_t lead = pass_lead(v, &reader);
    variable got = {0};
    bool ok = operation_run(op, &reader, &got);
    vector_check(v, ok != vector_is(v, "expect", "reject"));
    if (!ok) {
        bool cut = vector_is(v, "reason", "past_end");
        sj_stream_status want = cut ? SJ_STREAM_PAST_END : SJ_STREAM_BAD_VALUE;
        vector_check(v, sj_stream_failure(&reader) == want);
        return;
    }
    variable want = parse_value(v, op, op->kind == OP_FLOAT ? "decoded" : "value");
    vector_check(v, variable_equals(op, &want, &got));
    vector_check(v, sj_stream_position(&reader) - lead == vector_u64(v, "bits"));
}

static void check_write(const vector *v, const operation *op, uint8_t *buffer, size_t size)
{
    variable value = parse_value(v, op, "value");
    for (size_t i = 0; i < size; i++)
        buffer[i] = 0xff;
    sj_stream writer = sj_stream_writer(buffer, size), measurer = sj_stream_measurer();
    size_t lead = pass_lead(v, &writer);
    vector_check(v, operation_run(op, &writer, &value));
    vector_check(v, sj_stream_position(&writer) - lead == vector_u64(v, "bits"));
    size_t length = sj_stream_finish(&writer);
    vector_check(v,
                 length ? vector_matches(v, "bytes", buffer, length) : vector_is(v, "bytes", ""));

    vector_check(v, operation_run(op, &measurer, &value));
    vector_check(v, sj_stream_position(&measurer) == vector_u64(v, "measure"));
}

/* With an exact buffer and a roomy one, because they take different paths. */
static void check_operation(const vector *v, const operation *op)
{
    uint8_t roomy[ROOM] = {0};
    size_t size = vector_bytes(v, "bytes", roomy, sizeof roomy);
    uint8_t *exact = exact_copy(roomy, size);
    check_read(v, op, exact, size);
    if (!vector_has(v, "reason") || !vector_is(v, "reason", "past_end"))
        check_read(v, op, roomy, sizeof roomy);
    if (vector_is(v, "expect", "ok")) {
        check_write(v, op, exact, size);
        check_write(v, op, roomy, sizeof roomy);
    }
    free(exact);
}

static void check_case(const vector *v, void *context)
{
    (void)context;
    operation op = parse_operation(v);
    check_operation(v, &op);
    /* The same bytes must come of a narrower variable. */
    while (op.kind == OP_BITS && op.size > 1 && op.number <= 4 * op.size) {
        op.size /= 2;
        check_operation(v, &op);
    }
    if (op.kind == OP_WIDE) {
        op.size = 2;
        check_operation(v, &op);
    }
}

static void operations_match_the_reference(void **state)
{
    (void)state;
    vectors_run("serialize.txt", check_case, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(operations_match_the_reference)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
