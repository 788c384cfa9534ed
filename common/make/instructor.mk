# What only instructors use. A handout leaves this file out.
.PHONY: handout gradescope handout-list new-lab
folder_of = $(or $(filter labs/$(1:lab%=%)-% labs/0$(1:lab%=%)-%,$(LAB_FOLDERS)),$(error There is no lab $(1)))

handout: ## pack the labs for students, without solutions: make handout [LABS="01 02 03"]
	@common/make/instructor/pack-handout $(sort $(if $(LABS),$(foreach lab,$(LABS),$(call folder_of,$(lab))),$(LAB_FOLDERS)))

gradescope: ## build an autograder for Gradescope: make gradescope LAB=04
	@common/make/instructor/pack-gradescope $(CHOSEN_LAB) $(call folder_of,$(CHOSEN_LAB))

handout-list: ## record the kit's files and starters, for a copy of the kit that is not in git
	@common/make/instructor/list-files --save

new-lab: ## start a lab of your own: make new-lab NAME=prefix-sum
	@common/make/new-lab "$$NAME"
