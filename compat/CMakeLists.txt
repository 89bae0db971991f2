set(CMAKE_CUDA_FLAGS_RELEASE ${MYSCAN_TEST_CUDA_FLAGS})

myscan_add_test(conformance device_scan.cu device_segmented_scan.cu environments.cu
                thrust_accumulators.cu thrust_host.cu thrust_order.cu)
