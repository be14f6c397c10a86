# `make run` builds the kernel and boots it under QEMU on two CPUs; it succeeds if the kernel's verdict is PASS.
#
#   ARCH=x86_64 or aarch64
#   CRASH=1        the kernel ends by indexing out of bounds, to show a panic
#   NOVAC, OUT     the compiler, and the folder for all that is built

ARCH ?= x86_64
NOVAC ?= ../../build/novac
OUT ?= ../../build/kernel-$(ARCH)$(if $(CRASH),-crash)

TARGET := $(ARCH)-unknown-none-elf
FLAGS_x86_64 := -mno-red-zone
FLAGS_aarch64 := -mno-outline-atomics
QEMU_x86_64 := -machine q35
QEMU_aarch64 := -machine virt,gic-version=2,highmem=off -cpu cortex-a53

CLANG := clang --target=$(TARGET) -std=c11 -O2 -g -ffreestanding -fno-pic -fno-stack-protector -fno-strict-aliasing \
	-mgeneral-regs-only $(FLAGS_$(ARCH)) -Wall -Wextra -Werror -I$(OUT)/c -I$(ARCH)
SOURCES := $(wildcard src/*.nova $(ARCH)/*.nova)

.PHONY: all run
.DELETE_ON_ERROR:

all: $(OUT)/kernel.elf $(OUT)/disk.img

$(OUT)/c/main.c: $(SOURCES) port.h $(NOVAC)
	$(NOVAC) build --profile freestanding --no-float --target $(TARGET) --kernel port.h $(if $(CRASH),--define crash) \
		--exports-header kernel_exports.h --emit c -o $(OUT)/c $(SOURCES)
	touch $@

$(OUT)/kernel.elf: $(OUT)/c/main.c panic_hook.c $(wildcard $(ARCH)/*)
	$(CLANG) -c $(OUT)/c/main.c -o $(OUT)/main.o
	$(CLANG) -c $(OUT)/c/nova_rt_core.c -o $(OUT)/runtime.o
	$(CLANG) -c panic_hook.c -o $(OUT)/panic_hook.o
	clang --target=$(TARGET) -c $(ARCH)/start.S -o $(OUT)/start.o
	ld.lld -T $(ARCH)/link.ld -o $@ $(addprefix $(OUT)/,start.o main.o runtime.o panic_hook.o)

$(OUT)/disk.img: disk.sfdisk
	mkdir -p $(OUT)
	rm -f $@ && truncate -s 16M $@
	PATH="$$PATH:/usr/sbin:/sbin" sfdisk --quiet --no-reread --no-tell-kernel $@ <$<

run: all
	qemu-system-$(ARCH) $(QEMU_$(ARCH)) -smp 2 -m 128 -nic none -display none -monitor none -serial stdio -no-reboot \
		-drive file=$(OUT)/disk.img,format=raw,if=none,id=disk,readonly=on -device virtio-blk-pci,drive=disk \
		-kernel $(OUT)/kernel.elf </dev/null | tee $(OUT)/console.log
	grep -q '^verdict: PASS' $(OUT)/console.log
