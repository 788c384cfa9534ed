// Unpacks zip files and tarballs, with libarchive. An archive is read through before anything is unpacked, and refused
// if it is too large or reaches outside its folder. All of that happens in a child process with a limit on its time.
#include "class.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CPU_LIMIT_S = 120, PROBLEM_BYTES = 600, NAME_LIMIT = 20000, PIECE_BYTES = 64 << 10 };

struct limits {
    uint64_t files, bytes;
};
static const struct limits class_limits = {.files = 200000, .bytes = 2ull << 30};
static const struct limits student_limits = {.files = 1000, .bytes = 64 << 20};

struct job {
    const char *archive, *into;
    bool is_students_own;
    bool is_writing; // false while it is only being checked
    uint64_t names, files, bytes;
};

size_t archive_suffix(const char *name)
{
    static const char *const suffixes[] = {".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst", ".tgz", ".tbz2",
                                           ".txz",    ".tar",     ".zip",    ".7z",      ".rar", ".gz"};
    for (size_t i = 0; i < COUNT(suffixes); i++) {
        size_t length = strlen(suffixes[i]);
        if (strlen(name) > length && strcasecmp(name + strlen(name) - length, suffixes[i]) == 0)
            return length;
    }
    return 0;
}

// Windows writes names in the code page of MS-DOS, and some of its programs write \ for /.
static char *entry_path(const char *stored)
{
    char *path = is_utf8(stored) ? format("%s", stored) : convert_text("CP850", "UTF-8", stored, strlen(stored));
    for (char *c = path; (c = strchr(c, '\\'));)
        *c = '/';
    return path;
}

static bool has_part(const char *path, const char *part)
{
    char *whole = format("/%s/", path);
    char *wanted = format("/%s/", part);
    bool is_there = strstr(whole, wanted);
    free(whole);
    free(wanted);
    return is_there;
}

static bool leads_outside(const char *path)
{
    return *path == '/' || has_part(path, "..");
}

// From a student's own archive, only the contents of what could be code, answers or another archive are taken.
static bool is_wanted(const char *path)
{
    const char *name = base_name(path);
    const char *extension = strchr(name, '.') ? strrchr(name, '.') + 1 : "";
    char *key = name_key(extension);
    bool is_code = has_word("c cu h cuh hpp hh cpp cc cxx inc inl ipynb bak orig", key);
    free(key);
    return is_code || is_written_answer(name) || archive_suffix(name);
}

// Returns the file, open for writing. Of two entries with one name the later is used, and the earlier is kept beside
// it.
static int create_file(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }

    char *earlier = format("%s~", path);
    if (is_plain_file(path))
        rename(path, earlier);
    free(earlier);
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC, 0600);
}

// An archive can understate its sizes, so the data is counted as it comes.
static char *copy_data(struct job *job, struct archive *reader, int file, uint64_t most_bytes)
{
    static char piece[PIECE_BYTES];
    la_ssize_t count = 0;
    while (job->bytes <= most_bytes && (count = archive_read_data(reader, piece, sizeof piece)) > 0) {
        job->bytes += count;
        if (file >= 0 && !write_exactly(file, piece, count))
            return format("cannot be unpacked: %s", strerror(errno));
    }

    if (count < 0)
        return format("is damaged, cut short or locked with a password");
    return NULL;
}

// A link is never made as it was. It becomes one that points at itself, so that it can be named but leads nowhere.
static char *write_entry(struct job *job, struct archive *reader, struct archive_entry *entry, const char *name,
                         bool wants_data, uint64_t most_bytes)
{
    char *path = format("%s/%s", job->into, name);
    int file = create_file(path);
    if (file < 0)
        return format("has an entry that cannot be unpacked, %.200s (%s)", name, strerror(errno));

    char *problem = NULL;
    const char *twin = archive_entry_hardlink(entry);
    if (twin && !leads_outside(entry_path(twin))) {
        unlink(path);
        if (link(format("%s/%s", job->into, entry_path(twin)), path) != 0)
            problem = format("is damaged");
    } else if (twin || archive_entry_filetype(entry) != AE_IFREG) {
        unlink(path);
        if (symlink(base_name(path), path) != 0)
            problem = format("cannot be unpacked: %s", strerror(errno));
    } else if (wants_data) {
        problem = copy_data(job, reader, file, most_bytes);
    }

    close(file);
    free(path);
    return problem;
}

static char *take_entry(struct job *job, struct archive *reader, struct archive_entry *entry)
{
    const struct limits *limits = job->is_students_own ? &student_limits : &class_limits;
    if (!archive_entry_pathname(entry))
        return format("has an entry whose name cannot be read");

    char *name = entry_path(archive_entry_pathname(entry));
    if (leads_outside(name))
        return format("has an entry that leads outside its folder: %.200s", name);

    // An empty folder at the top of a download is a student who sent nothing, and .git marks a repository.
    bool is_clutter =
        has_part(name, "__MACOSX") || (job->is_students_own && (has_part(name, "build") || has_part(name, ".git")));
    if (is_clutter)
        return NULL;
    if (archive_entry_filetype(entry) == AE_IFDIR || ends_with(name, "/"))
        name = format("%s/.folder", name);

    // Any other file is unpacked as an empty one, so that it can be listed as unused.
    bool wants_data = !ends_with(name, "/.folder") && (!job->is_students_own || is_wanted(name));
    job->files += wants_data;
    if (!wants_data && ++job->names > NAME_LIMIT)
        return NULL;
    if (!wants_data)
        archive_entry_set_filetype(entry, archive_entry_symlink(entry) ? AE_IFLNK : AE_IFREG);

    char *problem = NULL;
    if (job->is_writing)
        problem = write_entry(job, reader, entry, name, wants_data, limits->bytes);
    else if (wants_data && (uint64_t)archive_entry_size(entry) > limits->bytes)
        job->bytes = archive_entry_size(entry);
    else if (wants_data)
        problem = copy_data(job, reader, -1, limits->bytes);
    free(name);

    if (job->files > limits->files || job->bytes > limits->bytes)
        return format("holds too much; the limits are %lu files and %s", limits->files,
                      size_words((double)limits->bytes).text);
    return problem;
}

static char *read_through(struct job job)
{
    struct archive *reader = archive_read_new();
    archive_read_support_filter_gzip(reader);
    archive_read_support_filter_bzip2(reader);
    archive_read_support_filter_xz(reader);
    archive_read_support_filter_zstd(reader);
    archive_read_support_format_zip_seekable(reader);
    archive_read_support_format_tar(reader);
    archive_read_support_format_7zip(reader);
    archive_read_support_format_rar(reader);
    archive_read_support_format_rar5(reader);
    if (archive_read_open_filename(reader, job.archive, PIECE_BYTES) != ARCHIVE_OK)
        return format("is cut short, or is not a zip file or a tarball");

    char *problem = NULL;
    struct archive_entry *entry;
    for (int status; !problem && (status = archive_read_next_header(reader, &entry)) != ARCHIVE_EOF;)
        problem = status == ARCHIVE_OK || status == ARCHIVE_WARN ? take_entry(&job, reader, entry)
                                                                 : format("is damaged or cut short");

    archive_read_free(reader);
    return problem;
}

char *unpack(const char *archive, const char *into, bool is_students_own)
{
    // The child leaves its answer in memory that the two processes share.
    char *answer = mmap(NULL, PROBLEM_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (answer == MAP_FAILED)
        die("out of memory");
    snprintf(answer, PROBLEM_BYTES, "could not be read within the limits on time and memory");

    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        die("fork: %s", strerror(errno));
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_LIMIT_S, CPU_LIMIT_S});

        struct job job = {.archive = archive, .into = into, .is_students_own = is_students_own};
        char *problem = read_through(job);
        job.is_writing = true;
        if (!problem && mkdir(into, 0700) == 0)
            problem = read_through(job);

        snprintf(answer, PROBLEM_BYTES, "%s", problem ? problem : "");
        _exit(0);
    }

    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    char *problem = *answer ? format("%s", answer) : NULL;
    munmap(answer, PROBLEM_BYTES);
    return problem;
}
