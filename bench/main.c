/* The command line of sanjuro-bench. */
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

#define EXIT_USAGE 2

static const bench_command *const commands[] = {
    &bench_echo,    &bench_compat, &bench_messages,     &bench_block,
    &bench_latency, &bench_memory, &bench_bottleneck,   &bench_cipher,
    &bench_bits,    &bench_flood,  &bench_refusals,
#ifdef HAVE_MATCHER
    &bench_matcher,
#endif
#ifdef HAVE_VOICE
    &bench_voice,   &bench_radio,  &bench_mouth_to_ear,
#endif
};

void bench_complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("sanjuro-bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

size_t bench_option_count(const bench_command *command)
{
    size_t count = 0;
    while (count < BENCH_MAX_OPTIONS && command->options[count].name)
        count++;
    return count;
}

static void print_help(FILE *out)
{
    fputs("Usage: sanjuro-bench NAME [OPTION N]... [--json]\n", out);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        fprintf(out, "\n%s: %s\n", commands[i]->name, commands[i]->summary);
        for (size_t j = 0; j < bench_option_count(commands[i]); j++) {
            const bench_option *option = &commands[i]->options[j];
            fprintf(out, "  %-10s %s (default %u, at most %u)\n", option->name, option->help,
                    option->preset, option->max);
        }
    }
    fputs("\n--json prints one JSON object instead of a table.\n"
          "\nExample:\n  sanjuro-bench echo --clients 256 --bytes 100\n",
          out);
}

static bool parse_value(const bench_option *option, uint32_t min, const char *text, uint32_t *value)
{
    char *end = NULL;
    unsigned long number = text && isdigit((unsigned char)*text) ? strtoul(text, &end, 10) : 0;
    if (!end || number < min || number > option->max || *end != '\0')
        return BENCH_FAIL("%s takes a number from %u to %u", option->name, min, option->max);
    *value = (uint32_t)number;
    return true;
}

static bool parse_option(const bench_command *command, const char *name, const char *text,
                         uint32_t *values)
{
    for (size_t i = 0; i < bench_option_count(command); i++)
        if (strcmp(name, command->options[i].name) == 0)
            return parse_value(&command->options[i], command->may_be_zero >> i & 1 ? 0 : 1, text,
                               &values[i]);
    return BENCH_FAIL("%s has no option '%s'; see --help", command->name, name);
}

static int run(const bench_command *command, char **arguments)
{
    uint32_t values[BENCH_MAX_OPTIONS];
    bool json = false;
    for (size_t i = 0; i < BENCH_MAX_OPTIONS; i++)
        values[i] = command->options[i].preset;

    while (*arguments) {
        const char *name = *arguments++;
        if (strcmp(name, "--json") == 0)
            json = true;
        else if (!parse_option(command, name, *arguments++, values))
            return EXIT_USAGE;
    }
    return command->run(values, json) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            print_help(stdout);
            return EXIT_SUCCESS;
        }
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(argv[1], commands[i]->name) == 0) return run(commands[i], argv + 2);
    bench_complain("there is no benchmark '%s'; see --help", argv[1]);
    return EXIT_USAGE;
}
