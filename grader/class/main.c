// build/class, which ./grade starts for --class and --gradebook.
#include "class.h"

#include <errno.h>
#include <locale.h>
#include <unistd.h>

int main(int count, char **words)
{
    // Names are UTF-8, whatever the user's own locale is.
    setlocale(LC_CTYPE, "C.UTF-8");

    static struct options options;
    options = parse_options(words + 1);
    if (chdir(kit_root()) != 0)
        die("%s: %s", kit_root(), strerror(errno));

    if (options.wants_gradebook)
        return make_gradebook(&options);
    if (!options.lab_word || !options.class_path)
        die("Name a lab, as in: ./grade lab04 --class submissions.zip --out marks");
    return mark_class(&options);
}
