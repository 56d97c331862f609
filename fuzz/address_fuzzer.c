/* Addresses as text, against the C library's reading of them. */
#include "harness.h"

#include <arpa/inet.h>

static void check_round_trip(const sj_address *address)
{
    char text[SJ_ADDRESS_TEXT_SIZE];
    sj_address again;
    CHECK(sj_address_parse(sj_address_format(address, text), &again, NULL) == SJ_OK);
    CHECK(memcmp(address, &again, sizeof again) == 0 && sj_address_equal(address, &again));
    CHECK(sj_address_classify(address) != SJ_SCOPE_NONE);
}

/* Digits alone, and five at most: strtoul would also take a space or a sign. */
static bool read_port(const char *text, uint16_t *port)
{
    char *end;
    unsigned long value = strtoul(text, &end, 10);
    *port = (uint16_t)value;
    return *text >= '0' && *text <= '9' && *end == '\0' && end - text <= 5 && value <= UINT16_MAX;
}

/* Takes the text apart from its end, which the parser does not. All zeros if it is no address. */
static sj_address expected_of(char *text)
{
    sj_address v4 = {.family = SJ_FAMILY_IPV4}, v6 = {.family = SJ_FAMILY_IPV6};
    if (inet_pton(AF_INET6, text, v6.host) == 1) return v6;
    char *colon = strrchr(text, ':');
    uint16_t port;
    if (colon && read_port(colon + 1, &port)) {
        v4.port = v6.port = port;
        *colon = '\0';
    }
    if (inet_pton(AF_INET, text, v4.host) == 1) return v4;
    size_t length = strlen(text);
    if (text[0] != '[' || text[length - 1] != ']') return (sj_address){0};
    text[length - 1] = '\0';
    return inet_pton(AF_INET6, text + 1, v6.host) == 1 ? v6 : (sj_address){0};
}

static void check_text(char *text)
{
    sj_address address;
    sj_error error = {""};
    sj_result result = sj_address_parse(text, &address, &error);
    sj_address expected = expected_of(text);
    CHECK(result == (expected.family == SJ_FAMILY_NONE ? SJ_ERR_FORMAT : SJ_OK));
    CHECK(memcmp(&address, &expected, sizeof address) == 0);
    if (result == SJ_OK)
        check_round_trip(&address);
    else
        fuzz_check_error(&error);
}

void fuzz_run(void)
{
    fuzz_step step;
    fuzz_next(&step);
    char *text = fuzz_text(&step);
    check_text(text);
    free(text);

    sj_address address = {.family = step.op % 2 ? SJ_FAMILY_IPV6 : SJ_FAMILY_IPV4};
    fuzz_take_bytes(&step, address.host, step.op % 2 ? 16 : 4);
    address.port = (uint16_t)fuzz_take(&step, 2);
    check_round_trip(&address);
}

void fuzz_write_seeds(void)
{
    static const char *const texts[][2] = {
        {"ipv4", "192.0.2.1:65535"}, {"ipv6", "[2001:db8::1]:40000"},
        {"full", "1:2:3:4:5:6:7:8"}, {"mapped", "::ffff:192.0.2.1"},
        {"no-port", "[::1]"},        {"high-port", "192.0.2.1:65536"},
        {"signed-port", "[::1]:+1"}, {"no-colon", "[::1]40000"},
        {"zone", "fe80::1%eth0"},    {"two-lines", "192.0.2.1\r\n192.0.2.2"}};
    for (unsigned i = 0; i < COUNT_OF(texts); i++) {
        seed_begin(texts[i][0]);
        seed_step(i, 0, texts[i][1], strlen(texts[i][1]));
    }
}
