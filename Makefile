# The CUDA Lab Kit. `make help` lists the targets. Everything that is built goes under build/.
MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += --jobs=$(shell n=$$(nproc); echo $$((n < 8 ? n : 8)))
endif
.DEFAULT_GOAL := help
.SECONDARY:
.SECONDEXPANSION:
.PHONY: FORCE help clean starters demo

# Commands are short lines unless V=1. Each writes under another name first, so an interrupted build leaves no
# half-made file, and two builds at once do not collide.
Q := $(if $(V),,@)
say = $(Q)$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,printf '  %-6s %s\n' '$(1)' '$(2)';) mkdir -p $(@D)
OUT = -o $@.$$$$.partial && mv $@.$$$$.partial $@

# In a handout, create the student's files and finish any update. This comes before make looks at any source file.
ifneq ($(wildcard common/manifest),)
ifndef CONFIGURED
ifneq ($(shell common/make/prepare-handout >&2 && echo ready),ready)
$(error The handout could not be prepared)
endif
endif
endif

ifneq ($(filter-out help clean starters,$(MAKECMDGOALS)),)
include build/config.mk
ifndef CONFIGURED
build/config.mk: FORCE
	@common/make/configure
endif
endif

include common/make/kit.mk common/make/labs.mk
include $(filter-out common/make/kit.mk common/make/labs.mk,$(wildcard common/make/*.mk)) $(wildcard */rules.mk)

help: ## list these targets
	@echo 'make labNN        build a lab (lab01 ... $(lastword $(LAB_NAMES))); then ./grade labNN marks it'
	@sed -n 's/^\([a-z][a-zA-Z_.%-]*\):.*## \(.*\)/\1|\2/p' $(MAKEFILE_LIST) | sed 's/%/NAME/' | \
	    awk -F'|' '{ printf "make %-12s %s\n", $$1, $$2 }'

starters: ## in a handout, create the files that you edit (every other target does this too)
	@echo 'Your files are ready. Edit the labNN.cu in a folder of labs/, as its README.md describes.'

clean: ## remove what was built, but keep downloads, your progress, handouts and any file of your own
	$(Q)common/make/clean
