# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
Name:           kvmstat-bpf
Version:        0.1.0
Release:        1%{?dist}
Summary:        Report why KVM guests exit, and how long each exit takes
License:        GPL-2.0-only OR BSD-2-Clause
Source0:        %{name}-%{version}.tar.gz
ExclusiveArch:  x86_64 aarch64 loongarch64 ppc64le riscv64 s390x

BuildRequires:  bpftool
BuildRequires:  clang
BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  pkgconfig(jansson)
BuildRequires:  pkgconfig(libbpf) >= 1.0
BuildRequires:  pkgconfig(libcap)
BuildRequires:  pkgconfig(libelf)
BuildRequires:  pkgconfig(libevent_extra)
BuildRequires:  pkgconfig(libtraceevent)
BuildRequires:  pkgconfig(libzstd)
BuildRequires:  pkgconfig(ncursesw)
BuildRequires:  pkgconfig(zlib)
BuildRequires:  systemd-rpm-macros
Requires(post): /usr/bin/systemd-sysusers

%description
kvmstat-bpf pairs the exits and entries of KVM guests inside the kernel, and
gives counts and latency distributions by VM, vCPU and exit reason: as a
table, as JSON or CSV, on a live screen, or as Prometheus metrics.

%prep
%autosetup

%build
%set_build_flags
%make_build

%install
%make_install PREFIX=%{_prefix} DOCDIR=%{_docdir}/%{name} UNITDIR=%{_unitdir} \
    SYSUSERSDIR=%{_sysusersdir}

%post
systemd-sysusers %{_sysusersdir}/%{name}.conf
%systemd_post %{name}.service

%preun
%systemd_preun %{name}.service

%postun
%systemd_postun_with_restart %{name}.service

%files
%license LICENSE LICENSE.GPL-2.0
%doc %{_docdir}/%{name}/
%{_bindir}/%{name}
%{_datadir}/%{name}/
%{_datadir}/bash-completion/completions/%{name}
%{_datadir}/zsh/site-functions/_%{name}
%{_mandir}/man1/%{name}.1*
%{_sysusersdir}/%{name}.conf
%{_unitdir}/%{name}.service

%changelog
* Fri Dec 25 2026 kvmstat-bpf maintainers - 0.1.0-1
- First release.
