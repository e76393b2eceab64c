from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_info, threadpool_limits

from wordshape.parallel import single_threaded_blas


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_the_blas_limit_holds_from_the_first_thread_in_to_the_last_one_out():
    with single_threaded_blas:
        assert blas_threads() <= {1}
    usual = blas_threads()
    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        first.submit(single_threaded_blas.__enter__).result()
        second.submit(single_threaded_blas.__enter__).result()
        first.submit(single_threaded_blas.__exit__).result()
        assert blas_threads() <= {1}
        second.submit(single_threaded_blas.__exit__).result()
        assert blas_threads() == usual
        with threadpool_limits(1):
            assert blas_threads() <= {1}
