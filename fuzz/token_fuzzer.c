/* Keys and tokens as text, and a token's two parts: the private one behind its cipher. */
#include "harness.h"

#include "../plugins/samp/client/token_packet.h"
#include "base/bytes.h"
#include "session/token.h"

#include <sanjuro/voice/token.h>

#include <sodium.h>

enum {
    KEY_TEXT,
    TOKEN_TEXT,
    VOICE_TEXT,
    SAMP_PACKET,
    PUBLIC_PART,
    PRIVATE_PART,
    OPS
};

#define PLAIN_SIZE (SJ_SEALED_TOKEN_SIZE - SJ_TAG_SIZE)
#define PUBLIC_HEAD 61 /* the bytes before the sealed part */

static const uint8_t key[SJ_KEY_SIZE] = {1, 2, 3};

static void mint(uint8_t bytes[SJ_TOKEN_SIZE])
{
    static const char *const servers[] = {"192.0.2.1:1", "[2001:db8::1]:2"};
    sj_token_config config = {.size = sizeof config,
                              .server_count = COUNT_OF(servers),
                              .issued_at = fuzz_wall_clock(NULL),
                              .private_key = key,
                              .servers = servers};
    CHECK(sj_token_create(&config, bytes, NULL) == SJ_OK);
}

static void check_text(const fuzz_step *step, size_t size,
                       sj_result (*decode)(const void *, size_t, uint8_t *, sj_error *))
{
    static const uint8_t untouched[SJ_TOKEN_SIZE];
    uint8_t secret[SJ_TOKEN_SIZE] = {0}, again[SJ_TOKEN_SIZE];
    char text[2 * SJ_TOKEN_SIZE + 1];
    sj_error error = {""};
    if (decode(step->data, step->size, secret, &error) != SJ_OK) {
        CHECK(memcmp(secret, untouched, sizeof secret) == 0);
        fuzz_check_error(&error);
        return;
    }
    if (size == SJ_TOKEN_SIZE)
        sj_token_encode(secret, text);
    else
        sodium_bin2hex(text, sizeof text, secret, size);
    CHECK(decode(text, strlen(text), again, NULL) == SJ_OK && memcmp(secret, again, size) == 0);
}

static void check_voice_text(const fuzz_step *step)
{
    sj_voice_token token, again = {0};
    char text[SJ_VOICE_TOKEN_TEXT_SIZE];
    sj_error error = {""};
    if (sj_voice_token_decode(step->data, step->size, &token, &error) == SJ_OK) {
        sj_voice_token_encode(&token, text);
        CHECK(sj_voice_token_decode(text, strlen(text), &again, NULL) == SJ_OK);
    } else {
        fuzz_check_error(&error);
    }
    CHECK(memcmp(&token, &again, sizeof token) == 0);
}

static void check_samp_packet(const fuzz_step *step)
{
    sj_voice_token token;
    if (!token_packet_read(step->data, step->size, &token)) return;
    CHECK(step->data[0] == 220 && step->size <= 36);
    CHECK(memcmp(token.secret, step->data + 3, sizeof token.secret) == 0);
    CHECK(token.kind == (step->size == 36 ? step->data[35] : SJ_VOICE_TOKEN_CLEAR));
    CHECK(token.kind <= SJ_VOICE_TOKEN_PRIVATE);
}

static void check_route(const sj_token_route *route, const sj_token_route *again)
{
    CHECK(route->server_count >= 1 && route->server_count <= SJ_TOKEN_MAX_SERVERS);
    CHECK(route->server_count == again->server_count);
    CHECK(route->timeout_seconds == again->timeout_seconds);
    CHECK(memcmp(&route->keys, &again->keys, sizeof route->keys) == 0);
    for (uint32_t i = 0; i < route->server_count; i++)
        CHECK(sj_address_equal(&route->servers[i], &again->servers[i]));
}

static void check_public_part(fuzz_step *step)
{
    uint8_t bytes[SJ_TOKEN_SIZE] = {0};
    sj_token token, again;
    sj_token_info info = {.size = sizeof info};
    sj_error error = {""};
    fuzz_take_bytes(step, bytes, PUBLIC_HEAD);
    fuzz_take_bytes(step, bytes + PUBLIC_HEAD + SJ_SEALED_TOKEN_SIZE,
                    sizeof bytes - PUBLIC_HEAD - SJ_SEALED_TOKEN_SIZE);
    if (sj_token_read(bytes, &token, &error) != SJ_OK) {
        fuzz_check_error(&error);
        CHECK(sj_token_inspect(bytes, NULL, &info, NULL) == SJ_ERR_FORMAT);
        return;
    }
    CHECK(sj_token_inspect(bytes, key, &info, NULL) == SJ_ERR_WRONG_KEY);
    sj_token_write(&token, bytes);
    CHECK(sj_token_read(bytes, &again, NULL) == SJ_OK && again.issued_at == token.issued_at);
    CHECK(memcmp(&token.ticket, &again.ticket, sizeof token.ticket) == 0);
    check_route(&token.route, &again.route);
}

static void check_private_part(fuzz_step *step)
{
    uint8_t ad[SJ_WIRE_VERSION_SIZE + 16] = SJ_WIRE_VERSION;
    sj_ticket ticket = {0};
    sj_private_token contents, again;
    fuzz_take_bytes(step, ticket.sealed, PLAIN_SIZE);
    uint64_t client_id = sj_load64(ticket.sealed);
    crypto_aead_xchacha20poly1305_ietf_encrypt(ticket.sealed, NULL, ticket.sealed, PLAIN_SIZE, ad,
                                               sizeof ad, NULL, ticket.nonce, key);
    sj_drop drop = sj_ticket_open(&ticket, key, &contents);
    if (drop == SJ_DROP_TOKEN_MALFORMED) return;
    CHECK(drop == SJ_DROP_NONE && contents.client_id == client_id);
    sj_ticket_seal(&ticket, &contents, key);
    CHECK(sj_ticket_open(&ticket, key, &again) == SJ_DROP_NONE && again.client_id == client_id);
    CHECK(memcmp(contents.user_data, again.user_data, sizeof again.user_data) == 0);
    check_route(&contents.route, &again.route);
    ticket.sealed[step->arg * 4] ^= 1;
    CHECK(sj_ticket_open(&ticket, key, &again) == SJ_DROP_TOKEN_WRONG_KEY);
}

void fuzz_run(void)
{
    fuzz_step step;
    fuzz_next(&step);
    switch (step.op % OPS) {
    case KEY_TEXT: check_text(&step, SJ_KEY_SIZE, sj_key_decode); break;
    case TOKEN_TEXT: check_text(&step, SJ_TOKEN_SIZE, sj_token_decode); break;
    case VOICE_TEXT: check_voice_text(&step); break;
    case SAMP_PACKET: check_samp_packet(&step); break;
    case PUBLIC_PART: check_public_part(&step); break;
    default: check_private_part(&step);
    }
}

void fuzz_write_seeds(void)
{
    uint8_t token[SJ_TOKEN_SIZE];
    char text[SJ_TOKEN_TEXT_SIZE];
    mint(token);
    seed_begin("token-base64");
    seed_step(TOKEN_TEXT, 0, sj_token_encode(token, text), SJ_TOKEN_TEXT_SIZE - 1);
    seed_begin("public-part");
    seed_step(PUBLIC_PART, 0, token, PUBLIC_HEAD);
    seed_more(token + PUBLIC_HEAD + SJ_SEALED_TOKEN_SIZE, 100);
    seed_begin("private-part");
    SEED(PRIVATE_PART, 0, "clientid");
    seed_more(token + PUBLIC_HEAD + SJ_SEALED_TOKEN_SIZE, 100);

    sodium_bin2base64(text, sizeof text, key, sizeof key, sodium_base64_VARIANT_ORIGINAL);
    seed_begin("key-base64");
    seed_step(KEY_TEXT, 0, text, strlen(text));
    sodium_bin2hex(text, sizeof text, key, sizeof key);
    seed_begin("key-utf16");
    SEED(KEY_TEXT, 0, "\xff\xfe");
    for (const char *at = text; *at; at++)
        seed_more((char[]){*at, 0}, 2);
    seed_begin("samp");
    SEED(SAMP_PACKET, 0, "\xdc\1\0");
    seed_more(key, SJ_VOICE_SECRET_SIZE);
    seed_more("\1", 1);
    seed_begin("voice");
    SEED(VOICE_TEXT, 0, "2.1:");
    seed_more(text, strlen(text));
}
