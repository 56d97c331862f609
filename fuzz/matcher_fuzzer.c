/*
 * Requests to the matcher, with no sockets. The fuzzer can sign heartbeats and JWTs. Without a good
 * credential only health and metrics are answered, and each token opens with the matcher's key.
 */
#include "port.h"

#include "../apps/matcher/service.h"
#include "../apps/matcher/sockets.h"

#include <gnutls/crypto.h>
#include <jansson.h>
#include <stdio.h>

/* A step's `op` is how it proves itself and `arg` its route. Its data is a header line, then the
 * body. */
enum {
    WITH_NOTHING,
    WITH_API_KEY,
    WITH_SIGNATURE,
    WITH_CLAIMS, /* the line is signed as a JWT's claims */
    WITH_JWT_HEADER,
    WITH_ES256, /* claims too */
    WITH_RS256,
    WITH_SPOILT_ES256,
    WITH_SPOILT_RS256,
    AS_API_KEY, /* the line is sent as it is */
    AS_SIGNATURE,
    AS_AUTHORIZATION,
    AS_FORWARDED_FOR, /* with a wrong credential, which is charged to that host */
    PROOFS
};

#define API_KEY "a key for the fuzzer"
#define JWT_SECRET "a secret of thirty-two bytes, or so"
#define JWT_HEADER "{\"alg\":\"HS256\"}"
#define JWT_CLAIMS "{\"sub\":\"12\",\"exp\":1900000000,\"nbf\":1,\"iss\":\"us\",\"aud\":[\"game\"]}"
#define LINE_ROOM 9000
#define JWT_ROOM (2 * LINE_ROOM)

static const uint8_t private_key[SJ_KEY_SIZE] = {1};

/* The line is the path where there is none here. */
static const char *const routes[][2] = {
    {"POST", "/v1/tokens"}, {"POST", "/v1/servers"}, {"GET", "/v1/servers"}, {"GET", NULL},
    {"GET", "/metrics"},    {"HEAD", "/healthz"},    {"PUT", "/v1/tokens"},  {"POST", NULL}};

#define RSA_BYTES 128 /* Too few for a real matcher, but quick to make and to sign with. */
#define ECDSA_BYTES 64

static gnutls_privkey_t private_half(bool is_rsa)
{
    static gnutls_privkey_t halves[2];
    unsigned bits = is_rsa ? 8 * RSA_BYTES : GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP256R1);
    gnutls_privkey_t *half = &halves[is_rsa];
    if (!*half) {
        CHECK(gnutls_privkey_init(half) == 0);
        CHECK(gnutls_privkey_generate(*half, is_rsa ? GNUTLS_PK_RSA : GNUTLS_PK_ECDSA, bits, 0) ==
              0);
    }
    return *half;
}

static struct jwt_key public_key(bool is_rsa)
{
    struct jwt_key key = {.algorithm = is_rsa ? "RS256" : "ES256",
                          .signature_size = is_rsa ? RSA_BYTES : ECDSA_BYTES};
    CHECK(gnutls_pubkey_init(&key.public_key) == 0);
    CHECK(gnutls_pubkey_import_privkey(key.public_key, private_half(is_rsa), 0, 0) == 0);
    return key;
}

static struct service *create_service(const fuzz_step *setup)
{
    struct service_settings settings = {.protocol_id = 7,
                                        .token_lifetime = 30,
                                        /* The registry reads the real clock. */
                                        .server_timeout_ms = 1000000,
                                        .pack = setup->arg & 1,
                                        .login = {"us", "game"},
                                        .player_rate = 1,
                                        .backend_rate = 1,
                                        .listed_count = setup->op % 3U,
                                        .listed_capacity = setup->arg & 2U,
                                        .listed = {{1, {"192.0.2.1:1"}}, {1, {"192.0.2.2:1"}}}};
    struct credentials credentials = {
        .api_key_count = 1,
        .jwt_key_count = 1,
        .jwt_keys = {{"HS256", crypto_auth_hmacsha256_BYTES, strdup(JWT_SECRET), NULL}}};
    credentials.has_public_key = setup->arg & 4;
    for (int is_rsa = 0; credentials.has_public_key && is_rsa < 2; is_rsa++)
        credentials.jwt_keys[credentials.jwt_key_count++] = public_key(is_rsa);
    memcpy(credentials.private_key, private_key, sizeof private_key);
    sj_signing_key_derive(&credentials.signing, private_key);
    crypto_generichash(credentials.api_keys[0], API_KEY_HASH_SIZE, (const uint8_t *)API_KEY,
                       strlen(API_KEY), NULL, 0);
    return service_create(&settings, memory_registry_create(), &credentials);
}

static void append_part(char *bearer, const char *before, const void *part, size_t size)
{
    size_t at = strlen(bearer);
    at += (size_t)snprintf(bearer + at, JWT_ROOM - at, "%s", before);
    sodium_bin2base64(bearer + at, JWT_ROOM - at, part, size,
                      sodium_base64_VARIANT_URLSAFE_NO_PADDING);
}

/* Gives the part that is to be signed. */
static char *begin_jwt(char *bearer, const char *header, const char *claims)
{
    static const char scheme[] = "Bearer ";
    *bearer = '\0';
    append_part(bearer, scheme, header, strlen(header));
    append_part(bearer, ".", claims, strlen(claims));
    return bearer + strlen(scheme);
}

static const char *sign_jwt(char *bearer, const char *header, const char *claims)
{
    const char *jwt = begin_jwt(bearer, header, claims);
    uint8_t mac[crypto_auth_hmacsha256_BYTES];
    crypto_auth_hmacsha256_state hmac;
    crypto_auth_hmacsha256_init(&hmac, (const uint8_t *)JWT_SECRET, strlen(JWT_SECRET));
    crypto_auth_hmacsha256_update(&hmac, (const uint8_t *)jwt, strlen(jwt));
    crypto_auth_hmacsha256_final(&hmac, mac);
    append_part(bearer, ".", mac, sizeof mac);
    return bearer;
}

/* Right-aligns a big-endian number, which may have a zero in front, and frees it. */
static void place(uint8_t *out, size_t room, gnutls_datum_t number)
{
    size_t size = number.size < room ? number.size : room;
    memcpy(out + room - size, number.data + number.size - size, size);
    gnutls_free(number.data);
}

static const char *sign_jwt_in_private(char *bearer, bool is_rsa, bool spoil, const char *claims)
{
    char *jwt = begin_jwt(bearer, is_rsa ? "{\"alg\":\"RS256\"}" : "{\"alg\":\"ES256\"}", claims);
    gnutls_datum_t text = {(uint8_t *)jwt, (unsigned)strlen(jwt)}, signature, r, s;
    uint8_t bytes[RSA_BYTES] = {0};
    size_t size = is_rsa ? RSA_BYTES : ECDSA_BYTES;
    CHECK(gnutls_privkey_sign_data(private_half(is_rsa), GNUTLS_DIG_SHA256, 0, &text, &signature) ==
          0);
    if (is_rsa) {
        place(bytes, size, signature);
    } else {
        CHECK(gnutls_decode_rs_value(&signature, &r, &s) == 0);
        gnutls_free(signature.data);
        place(bytes, size / 2, r);
        place(bytes + size / 2, size / 2, s);
    }
    bytes[text.size % size] ^= spoil;
    append_part(bearer, ".", bytes, size);
    return bearer;
}

/* Nothing that the caller put before the proxy's own entry may count. */
static void forward(const char *line, sj_address *peer)
{
    static char longer[LINE_ROOM + 32];
    sj_address before = *peer, again = *peer;
    bool found = host_of_forwarded(line, peer);
    CHECK(found ? peer->family != SJ_FAMILY_NONE && peer->port == 0
                : sj_address_equal(peer, &before));
    snprintf(longer, sizeof longer, "203.0.113.9,%s", line);
    CHECK(host_of_forwarded(longer, &again) == found && sj_address_equal(peer, &again));
}

static void check_token(const json_t *answer)
{
    const char *text = json_string_value(json_object_get(answer, "token"));
    const char *id = json_string_value(json_object_get(answer, "client_id"));
    uint8_t token[SJ_TOKEN_SIZE];
    sj_token_info info = {.size = sizeof info};
    CHECK(text && id && sj_token_decode(text, strlen(text), token, NULL) == SJ_OK);
    CHECK(sj_token_inspect(token, private_key, &info, NULL) == SJ_OK);
    CHECK(info.client_id == strtoull(id, NULL, 10));
    CHECK(info.server_count == json_array_size(json_object_get(answer, "servers")));
}

static void check_reply(const struct request *request, const struct reply *reply, unsigned proof)
{
    CHECK(reply->body && reply->outcome != INTERNAL && reply->outcome != REGISTRY_UNAVAILABLE);
    if (reply->outcome == ANSWERED && strcmp(request->path, "/healthz") != 0 &&
        strcmp(request->path, "/metrics") != 0) {
        bool for_tokens = strcmp(request->path, "/v1/tokens") == 0;
        bool is_heartbeat = !for_tokens && strcmp(request->method, "POST") == 0;
        CHECK(proof != WITH_NOTHING && proof != AS_FORWARDED_FOR);
        CHECK(proof != WITH_SPOILT_ES256 && proof != WITH_SPOILT_RS256);
        CHECK(for_tokens || proof < WITH_CLAIMS || proof > WITH_RS256);
        CHECK(is_heartbeat || !request->signature);
        CHECK(!request->api_key || strcmp(request->api_key, API_KEY) == 0);
    }
    if (strcmp(reply->type, "application/json") != 0) return;
    json_t *answer = json_loadb(reply->body, reply->size, 0, NULL);
    CHECK(json_is_object(answer));
    CHECK((reply->outcome == ANSWERED) == !json_object_get(answer, "error"));
    if (reply->outcome == ANSWERED && strcmp(request->path, "/v1/tokens") == 0) check_token(answer);
    json_decref(answer);
}

static void ask(struct service *service, const fuzz_step *step)
{
    static char bearer[JWT_ROOM];
    char signature[SJ_SIGNATURE_TEXT_SIZE];
    const uint8_t *end = memchr(step->data, '\n', step->size);
    size_t head = end ? (size_t)(end + 1 - step->data) : 0;
    char *line =
        fuzz_text(&(fuzz_step){.data = step->data, .size = head ? (head - 1) % LINE_ROOM : 0});
    const char *const *route = routes[step->arg % COUNT_OF(routes)];
    struct request request = {.method = route[0],
                              .path = route[1] ? route[1] : line,
                              .body = (const char *)step->data + head,
                              .body_size = step->size - head,
                              .peer = fuzz_address(step->arg / 8),
                              .now = fuzz_now,
                              .wall = fuzz_wall_clock(NULL)};
    request.body_too_large = request.body_size > service_body_limit(request.path);
    unsigned proof = step->op % PROOFS;
    switch (proof) {
    case WITH_API_KEY: request.api_key = API_KEY; break;
    case WITH_SIGNATURE:
        sj_sign(&service->credentials.signing, request.body, request.body_size, signature);
        request.signature = signature;
        break;
    case WITH_CLAIMS: request.authorization = sign_jwt(bearer, JWT_HEADER, line); break;
    case WITH_JWT_HEADER: request.authorization = sign_jwt(bearer, line, JWT_CLAIMS); break;
    case WITH_ES256:
    case WITH_RS256:
    case WITH_SPOILT_ES256:
    case WITH_SPOILT_RS256:
        request.authorization =
            sign_jwt_in_private(bearer, proof == WITH_RS256 || proof == WITH_SPOILT_RS256,
                                proof >= WITH_SPOILT_ES256, line);
        break;
    case AS_FORWARDED_FOR:
        forward(line, &request.peer);
        request.authorization = sign_jwt(bearer, JWT_HEADER, "{}");
        break;
    case AS_API_KEY: request.api_key = line; break;
    case AS_SIGNATURE: request.signature = line; break;
    case AS_AUTHORIZATION: request.authorization = line; break;
    default: break;
    }
    struct reply reply = service_answer(service, &request);
    check_reply(&request, &reply, proof);
    reply_body_free(reply.body);
    free(line);
}

void fuzz_run(void)
{
    fuzz_step step;
    fuzz_next(&step);
    struct service *service = create_service(&step);
    CHECK(service);
    while (fuzz_next(&step)) {
        fuzz_pass_time(step.op);
        ask(service, &step);
    }
    service_destroy(service);
}

void fuzz_write_seeds(void)
{
    sj_signing_key key;
    sj_signing_key_derive(&key, private_key);
    seed_begin("fleet");
    SEED(0, 0, "");
    SEED(WITH_SIGNATURE, 1,
         "{\"addresses\":[\"192.0.2.9:1\",\"[2001:db8::9]:1\"],\"pool\":\"eu\",\"capacity\":2,"
         "\"load\":0,\"draining\":false,\"run\":1,\"beat\":1,\"arrived\":[\"5\"],"
         "\"protocol_id\":\"7\",\"token_lifetime\":30,\"time\":1800001000,\"keys\":[\"");
    seed_more(key.id, strlen(key.id));
    seed_more("\"]}", 3);
    SEED(WITH_API_KEY, 0, "{\"pool\":\"eu\",\"client_id\":\"5\",\"user_data\":\"AAEC\"}");
    SEED(WITH_API_KEY, 2, "");
    SEED(WITH_NOTHING, 4, "");
    seed_begin("players");
    SEED(2, 2, "");
    SEED(WITH_CLAIMS, 0, JWT_CLAIMS "\n{}");
    SEED(WITH_JWT_HEADER, 0, JWT_HEADER "\n");
    for (unsigned proof = WITH_ES256; proof <= WITH_SPOILT_RS256; proof++) {
        seed_begin((char[]){'j', 'w', 't', (char)('a' + proof), '\0'});
        SEED(1, 4, "");
        SEED(proof, 0, JWT_CLAIMS "\n{}");
    }
    seed_begin("proxy");
    SEED(1, 4, "");
    SEED(AS_FORWARDED_FOR, 0, "unknown, 192.0.2.7:80\n");
    SEED(AS_FORWARDED_FOR, 0, "[::1]:2,\t::ffff:192.0.2.7\n");
    seed_begin("strangers");
    SEED(1, 4, "");
    SEED(WITH_API_KEY, 3, "/match/7/0012\n");
    SEED(AS_AUTHORIZATION, 0, "Bearer eyJhbGciOiJFUzI1NiJ9.e30."); /* ES256, and no claims */
    for (int i = 0; i < 21; i++)
        seed_more("AQID", 4);
    seed_more("AA\n", 3);
    SEED(AS_SIGNATURE, 1, "00, 11\n{}");
}
