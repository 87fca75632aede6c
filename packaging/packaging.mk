# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
#   make install   the tool, its manual, completions and unit; honours PREFIX and DESTDIR
#   make static    build/static/kvmstat-bpf, which needs no library on the host
#   make dist      build/kvmstat-bpf-VERSION.tar.gz
#   make deb       a Debian package from that tarball, in build/deb
#   make rpm       an RPM from it, in build/rpm

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
DOCDIR ?= $(DATADIR)/doc/kvmstat-bpf
MANDIR ?= $(DATADIR)/man
BASHDIR ?= $(DATADIR)/bash-completion/completions
ZSHDIR ?= $(DATADIR)/zsh/site-functions
UNITDIR ?= $(PREFIX)/lib/systemd/system
SYSUSERSDIR ?= $(PREFIX)/lib/sysusers.d
CC_FOR_BUILD ?= cc

MANUAL := $(addprefix $(BUILD)/manual/kvmstat-bpf.,1 bash zsh)
RELEASE := kvmstat-bpf-$(VERSION)
TARBALL := $(BUILD)/$(RELEASE).tar.gz

.PHONY: install uninstall static dist deb rpm

# "expand" links the tool's tables and runs here, so a cross build needs a native one beside it.
# That takes the native libraries too, and is put off until the manual is asked for.
ifeq ($(call cpu_of,$(CC)),$(call cpu_of,$(CC_FOR_BUILD)))
EXPAND := $(BUILD)/expand
all: $(MANUAL)

$(EXPAND): $(BUILD)/packaging/manual/expand.o $(filter-out %/main.o,$(OBJECTS))
	$(call step,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(OWN_LDLIBS) $(LDLIBS)
else
EXPAND := $(BUILD)/native/expand

# With an empty environment, as the flags in ours are for the other machine.
$(EXPAND): $(TOOL) packaging/manual/expand.c
	$(Q)env -i PATH="$$PATH" $(MAKE) V=$(V) BUILD=$(@D) WITHOUT="$(WITHOUT)" \
		CC="$(CC_FOR_BUILD)" CLANG="$(CLANG)" BPFTOOL="$(BPFTOOL)" $@
endif

$(MANUAL): $(BUILD)/%: packaging/%.in $(EXPAND)
	$(call step,EXPAND)
	$(Q)$(EXPAND) $(ARCH) <$< >$@

# $(call each_file,ACTION) calls ACTION with the mode, source and target of all that is installed.
define each_file
$(call $(1),755,$(TOOL),$(BINDIR)/kvmstat-bpf)
$(call $(1),644,$(BUILD)/manual/kvmstat-bpf.1,$(MANDIR)/man1/kvmstat-bpf.1)
$(call $(1),644,$(BUILD)/manual/kvmstat-bpf.bash,$(BASHDIR)/kvmstat-bpf)
$(call $(1),644,$(BUILD)/manual/kvmstat-bpf.zsh,$(ZSHDIR)/_kvmstat-bpf)
$(foreach page,README.md $(wildcard docs/*.md docs/*.png docs/*/*.md),$(call $(1),644,$(page),$(DOCDIR)/$(page)))
$(if $(filter serve,$(COMMANDS)),$(call each_serve_file,$(1)))
endef

define each_serve_file
$(call $(1),644,packaging/systemd/kvmstat-bpf.service.in,$(UNITDIR)/kvmstat-bpf.service)
$(call $(1),644,packaging/systemd/kvmstat-bpf.sysusers,$(SYSUSERSDIR)/kvmstat-bpf.conf)
$(call $(1),644,packaging/prometheus/alerts.yml,$(DATADIR)/kvmstat-bpf/alerts.yml)
$(call $(1),644,packaging/grafana/dashboard.json,$(DATADIR)/kvmstat-bpf/dashboard.json)
endef

# The paths go in last, as "make install" may be given another PREFIX than "make" was.
FILLED_IN := BINDIR DATADIR DOCDIR RELEASE_DATE VERSION
fill_in = sed -i $(foreach name,$(FILLED_IN),-e 's|@$(name)@|$($(name))|g')

# Each ends on an empty line, so that a list of them is a list of commands.
define install_file
$(Q)install -D -m $(1) $(2) "$(DESTDIR)$(3)"
$(if $(filter %.1 %.in,$(2)),$(Q)$(fill_in) "$(DESTDIR)$(3)")

endef

define remove_file
$(Q)rm -f "$(DESTDIR)$(3)"

endef

install: $(TOOL) $(MANUAL)
	$(call each_file,install_file)

uninstall:
	$(call each_file,remove_file)
	$(Q)rmdir "$(DESTDIR)$(DOCDIR)"/docs/*/ "$(DESTDIR)$(DOCDIR)/docs" "$(DESTDIR)$(DOCDIR)" \
		"$(DESTDIR)$(DATADIR)/kvmstat-bpf" 2>/dev/null || true

# The linker warns of dlopen(), which libtraceevent has for plugins, and of getaddrinfo() and its
# like, which libevent has for host names. We use neither.
static:
	+$(Q)$(MAKE) BUILD=$(BUILD)/static WITHOUT="$(WITHOUT)" ZYDIS= LDFLAGS="$(LDFLAGS) -static" \
		PKG_CONFIG="$(PKG_CONFIG) --static" $(BUILD)/static/kvmstat-bpf

# What git tracks, or in an unpacked tarball all but the build. Equal files give equal bytes.
list_sources = $(if $(wildcard .git),git ls-files,\
	find . \( -path ./build -o -path './$(BUILD)' \) -prune -o ! -type d -printf '%P\n')

dist:
	@mkdir -p $(BUILD) && printf '  %-8s %s\n' TAR $(TARBALL)
	$(Q)sources=$$($(list_sources)) && echo "$$sources" | LC_ALL=C sort | \
		tar -c -f $(TARBALL) -I 'gzip -9n' --transform 's|^|$(RELEASE)/|S' \
		--owner=0 --group=0 --numeric-owner --mode=u+w,go=rX --mtime=$(RELEASE_DATE)Z -T -

# The packaging tools run make themselves, and must not inherit our options or our folder.
deb: dist
	$(Q)rm -rf $(BUILD)/deb && mkdir $(BUILD)/deb && tar -x -f $(TARBALL) -C $(BUILD)/deb
	$(Q)cd $(BUILD)/deb/$(RELEASE) && cp -r packaging/debian . && \
		env -u MAKEFLAGS -u BUILD dpkg-buildpackage --no-sign $(DEBFLAGS)

rpm: dist
	$(Q)env -u MAKEFLAGS -u BUILD rpmbuild -ba --define '_topdir $(abspath $(BUILD))/rpm' \
		--define '_sourcedir $(abspath $(BUILD))' $(RPMFLAGS) packaging/rpm/kvmstat-bpf.spec

-include $(BUILD)/packaging/manual/expand.d
