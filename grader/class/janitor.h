// The temporary folder of a class run, which holds students' sources and must not outlive the run.
#pragma once

char *make_temporary_folder(const char *parent); // removed however the run ends; call it once
void detach_from_janitor(void);                  // for a child that is about to run a submission
