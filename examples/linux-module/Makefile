# `make` builds tickets.ko with Kbuild. `make run` boots Debian's kernel under QEMU, runs `init` in it, and succeeds
# if the verdict is PASS. The kernel's package is downloaded and unpacked, not installed.
#
#   RELEASE        the kernel to build for (default: the newest whose headers are installed)
#   CRASH=1        loading indexes out of bounds, to show a panic
#   NOVAC, OUT     the compiler, and the folder for all that is built

HEADERS := $(lastword $(shell ls -dv /usr/src/linux-headers-*-amd64))
RELEASE ?= $(HEADERS:/usr/src/linux-headers-%=%)
NOVAC ?= ../../build/novac
OUT ?= ../../build/linux-module$(if $(CRASH),-crash)
IMAGE := ../../build/vmlinuz-$(RELEASE)

.PHONY: all image run
.DELETE_ON_ERROR:

all: $(OUT)/tickets.ko
image: $(IMAGE)

$(OUT)/tickets.ko: tickets.nova module.c Kbuild $(NOVAC)
	$(NOVAC) build --profile freestanding --no-float --kernel linux $(if $(CRASH),--define crash) \
		--exports-header tickets_exports.h --emit c -o $(OUT) tickets.nova
	cp module.c Kbuild $(OUT)
	$(MAKE) -C /usr/src/linux-headers-$(RELEASE) M=$(abspath $(OUT)) modules

$(OUT)/initramfs: $(OUT)/tickets.ko init
	rm -rf $(OUT)/root && mkdir -p $(addprefix $(OUT)/root/,bin dev proc)
	cp /bin/busybox $(OUT)/root/bin
	cp init $< $(OUT)/root
	(cd $(OUT)/root && find . | cpio --quiet -o -H newc) >$@

$(IMAGE):
	mkdir -p $(@D)
	work=$$(mktemp -d $@.XXXXXX) && trap 'rm -rf $$work' EXIT && \
		(cd $$work && apt-get -qq download linux-image-$(RELEASE)) && \
		dpkg-deb --fsys-tarfile $$work/*.deb | tar -x -C $$work ./boot/$(@F) && mv $$work/boot/$(@F) $@

run: $(OUT)/initramfs $(IMAGE)
	qemu-system-x86_64 -machine q35 -smp 2 -m 256 -nic none -display none -monitor none -serial stdio -no-reboot \
		-kernel $(IMAGE) -initrd $< -append 'console=ttyS0 loglevel=5 panic=-1 slub_debug=FZP' \
		</dev/null | tee $(OUT)/console.log
	grep -q '^verdict: PASS' $(OUT)/console.log
