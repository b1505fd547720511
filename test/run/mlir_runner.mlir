// RUN: xla-run %s | FileCheck %s --match-full-lines --strict-whitespace

// A module for mlir-runner prints what it would there, from raised code and from MLIR's loops.
func.func private @printMemrefF32(memref<*xf32>) attributes {llvm.emit_c_interface}
func.func private @printMemrefI32(tensor<*xi32>)
func.func private @printI64(i64)
func.func private @printNewline()
func.func private @rtclock() -> f64
memref.global "private" @grid : memref<3x3xf32> = dense<[[1.0, 2.5, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 1.0e7]]>

func.func @entry() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %none = arith.constant -1.0 : f32
  %start = call @rtclock() : () -> f64
  %grid = memref.get_global @grid : memref<3x3xf32>
  %part = memref.subview %grid[0, 1] [3, 2] [1, 1] : memref<3x3xf32> to memref<3x2xf32, strided<[3, 1], offset: 1>>
  %any = memref.cast %part : memref<3x2xf32, strided<[3, 1], offset: 1>> to memref<*xf32>
  memref.store %none, %grid[%c1, %c1] : memref<3x3xf32>
  //      CHECK:Unranked Memref base@ = 0x{{[0-9a-f]+}} rank = 2 offset = 1 sizes = [3, 2] strides = [3, 1] data ={{ }}
  // CHECK-NEXT:{{\[}}[2.5,   3],{{ }}
  // CHECK-NEXT: [-1,   6],{{ }}
  // CHECK-NEXT: [8,   1e+07]]
  call @printMemrefF32(%any) : (memref<*xf32>) -> ()

  // CHECK-NEXT:( ( 6, -1 ), ( 1e+07, -1 ) )
  %read = vector.transfer_read %grid[%c1, %c2], %none : memref<3x3xf32>, vector<2x2xf32>
  vector.print %read : vector<2x2xf32>

  // CHECK-NEXT:0, 1, trips
  scf.for %i = %c0 to %c2 step %c1 {
    vector.print %i : index punctuation <comma>
  }
  vector.print str "trips\n"

  // CHECK-NEXT:( 3, 3 )
  // CHECK-NEXT:Unranked Memref {{.*}} offset = 1 sizes = [3, 2] strides = [3, 1] data ={{ }}
  // CHECK-NEXT:{{\[}}[3,   3],{{ }}
  scf.parallel (%i) = (%c0) to (%c1) step (%c1) {
    %three = memref.load %grid[%i, %c2] : memref<3x3xf32>
    %pair = vector.broadcast %three : f32 to vector<2xf32>
    vector.print %pair : vector<2xf32>
    vector.store %pair, %grid[%i, %c0] : memref<3x3xf32>, vector<2xf32>
    func.call @printMemrefF32(%any) : (memref<*xf32>) -> ()
  }

  //      CHECK:Unranked Memref {{.*}} rank = 0 offset = 0 sizes = [] strides = [] data ={{ }}
  // CHECK-NEXT:[-7]
  %scalar = arith.constant dense<-7> : tensor<i32>
  %unranked = tensor.cast %scalar : tensor<i32> to tensor<*xi32>
  call @printMemrefI32(%unranked) : (tensor<*xi32>) -> ()

  // CHECK-NEXT:1
  //  CHECK-NOT:{{.+}}
  %end = call @rtclock() : () -> f64
  %is_later = arith.cmpf oge, %end, %start : f64
  %wide = arith.extui %is_later : i1 to i64
  call @printI64(%wide) : (i64) -> ()
  call @printNewline() : () -> ()
  return
}

func.func @another_test() {
  return
}
