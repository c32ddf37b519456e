#!/bin/sh
# Makes fixtures/ again, on x86-64, with the toolkits that toolkits.ts names and Debian's llvm.
set -eu
cd "$(dirname "$0")"

build() {
  toolkit=$1 name=$2
  shift 2
  "../../.cache/references/cuda-$toolkit/bin/nvcc" -Wno-deprecated-gpu-targets -o "fixtures/$name" "$@"
}

for target in 80 89 90 90a; do
  build 13 "sm_$target.fatbin" -fatbin kernel.cu -Xfatbin -compress-all -gencode "arch=compute_$target,code=sm_$target"
done
for target in 75 90a 100f; do
  build 13 "compute_$target.fatbin" -fatbin kernel.cu -gencode "arch=compute_$target,code=compute_$target"
done
for target in 80 100; do
  build 13 "sm_$target-compute_$target.fatbin" -fatbin kernel.cu -Xfatbin -compress-all -arch="sm_$target"
done
build 13 lto_80.fatbin -fatbin kernel.cu -rdc=true -gencode arch=compute_80,code=lto_80
build 13 kernel.ptx -ptx kernel.cu -arch=compute_90a
for toolkit in 12.9 13; do
  build "$toolkit" "cuda-$toolkit.o" -c kernel.cu -arch=sm_80
  build "$toolkit" "cuda-$toolkit-sm_90a.cubin" -cubin kernel.cu -arch=sm_90a
  build "$toolkit" "cuda-$toolkit-empty.fatbin" -fatbin -x cu /dev/null -Xfatbin -compress-all -gencode arch=compute_90,code=sm_90
done
build 12.9 cuda-12.9-sm_100a.cubin -cubin kernel.cu -arch=sm_100a
build 12.9 cuda-12.9-lz4.fatbin -fatbin kernel.cu -Xfatbin -compress-all -gencode arch=compute_80,code=sm_80
build 12.9 cuda-12.9-zstd.fatbin -fatbin kernel.cu -Xfatbin -compress-all --compress-mode=size -gencode arch=compute_80,code=sm_80
build 12.9 relocatable.o -dc kernel.cu -Xfatbin -compress-all -arch=sm_61

# Other platforms' wrappings of the same containers, by binutils and LLVM.
cd fixtures
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
wrap() { printf '.section %s\n.incbin "%s"\n' "$1" "$2"; }
coff() { llvm-mc -triple x86_64-pc-windows-msvc -filetype obj -o "$1"; }

wrap '.nv_fatbin,"a"' sm_80.fatbin | as --32 -o 32-bit.o
wrap '.nv_fatb,"dr"' sm_90.fatbin | coff windows.obj
wrap '__nv_relfatbin,"dr"' sm_89.fatbin | coff "$scratch/a-relocatable-object.obj"
objcopy -O pe-bigobj-x86-64 "$scratch/a-relocatable-object.obj" windows-big.obj
ld -m i386pep --dll -s -e 0 -o windows.dll windows.obj
rm -f windows.lib bsd.a
cp windows.obj "$scratch"
(cd "$scratch" && llvm-lib /out:windows.lib windows.obj a-relocatable-object.obj)
mv "$scratch/windows.lib" .
llvm-ar --format=bsd rcs bsd.a 32-bit.o
chmod a-x ./*
