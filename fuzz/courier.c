#include "courier.h"

#include "base/memory.h"
#include "fleet/courier.h"

#include <stdarg.h>

static fuzz_step expected;

/* What the transfer asked of libcurl. */
static curl_write_callback write_body;
static void *write_context;

void courier_expect(const fuzz_step *reply)
{
    expected = *reply;
}

int courier_status(const fuzz_step *reply)
{
    static const int statuses[] = {200, 503, 401, 400, 429, 408, 307, 404};
    return statuses[reply->arg % COUNT_OF(statuses)];
}

/* The brackets keep libcurl's macros of the same names away. */
CURLcode(curl_easy_setopt)(CURL *curl, CURLoption option, ...)
{
    va_list arguments;
    (void)curl;
    va_start(arguments, option);
    if (option == CURLOPT_WRITEFUNCTION) write_body = va_arg(arguments, curl_write_callback);
    if (option == CURLOPT_WRITEDATA) write_context = va_arg(arguments, void *);
    va_end(arguments);
    return CURLE_OK;
}

CURLcode(curl_easy_getinfo)(CURL *curl, CURLINFO info, ...)
{
    static const curl_off_t waits[] = {0, 2, -1, INT64_MAX};
    va_list arguments;
    (void)curl;
    va_start(arguments, info);
    if (info == CURLINFO_RESPONSE_CODE) *va_arg(arguments, long *) = courier_status(&expected);
    if (info == CURLINFO_RETRY_AFTER) *va_arg(arguments, curl_off_t *) = waits[expected.arg >> 6];
    va_end(arguments);
    return CURLE_OK;
}

void sj_courier_send(sj_courier *courier, const char *path, const char *header, const char *body,
                     uint64_t now)
{
    (void)path;
    (void)header;
    (void)body;
    (void)now;
    courier->busy = true;
}

bool sj_courier_take(sj_courier *courier, uint64_t now, sj_reply *reply)
{
    (void)now;
    if (!courier->busy) return false;
    courier->busy = false;
    /* Lowered, so that an input can pass it. */
    courier->origin.reply_limit = 4096;
    sj_transfer *transfer = sj_transfer_create(&courier->origin, "/", NULL, NULL);
    CHECK(transfer && sj_transfer_begin(transfer, &courier->origin, NULL) == CURLE_OK);
    char *body = sj_unconst(expected.data);
    size_t half = expected.size / 2, rest = expected.size - half;
    bool kept = write_body(body, 1, half, write_context) == half &&
                write_body(body + half, 1, rest, write_context) == rest;
    CHECK(kept == (expected.size <= courier->origin.reply_limit));
    *reply = sj_transfer_end(transfer, NULL, kept ? CURLE_OK : CURLE_WRITE_ERROR);
    sj_transfer_destroy(transfer);
    return true;
}

void sj_courier_cancel(sj_courier *courier)
{
    courier->busy = false;
}

void sj_courier_free(sj_courier *courier)
{
    sj_courier_cancel(courier);
}
