import { type Pattern, refusal } from '../pattern.js';

/** A sum that is made in the thread pool, and given to a promise or a callback. */
export const asyncWork: Pattern = ({ random, name: n, slip }) => {
  const isPromise = random.chance(0.5);
  const answer = isPromise
    ? 'napi_resolve_deferred(env, job->deferred, number(env, job->sum));'
    : `napi_value callback;
  if (!napi_get_reference_value(env, job->callback, &callback)) call_back(env, callback, number(env, job->sum));
  ${slip({ kind: 'leaked reference', sound: 'napi_delete_reference(env, job->callback);' })}`;
  return {
    exports: ['Later'],
    code: `
typedef struct {
  napi_async_work work;
  napi_deferred deferred;
  napi_ref callback;
  char* words;
  uint32_t parts, sum;
} ${n}Job;

static void ${n}Execute(napi_env env, void* data) {
  ${n}Job* job = data;
  job->sum = hash_of(job->words) / job->parts;
}

static void ${n}Complete(napi_env env, napi_status status, void* data) {
  ${n}Job* job = data;
  ${answer}
  ${slip({ kind: 'leaked work', sound: 'napi_delete_async_work(env, job->work);' })}
  ${slip({ kind: 'leak', sound: 'free(job->words);' })}
  free(job);
}

FUNCTION(${n}Later) {
  ARGUMENTS(3);
  char words[48];
  uint32_t parts;
  if (!get_text(env, argv[0], words, sizeof words) || !get_uint(env, argv[1], &parts)) return NULL;
  ${isPromise ? '' : 'if (!expect_function(env, argv[2])) return NULL;'}
  ${slip(refusal('division', 'parts == 0', 'expected some parts'))}
  ${n}Job* job = calloc(1, sizeof *job);
  job->words = strdup(words);
  job->parts = parts;
  napi_value result = NULL;
  if (${isPromise ? 'napi_create_promise(env, &job->deferred, &result)' : 'napi_create_reference(env, argv[2], 1, &job->callback)'} ||
      napi_create_async_work(env, NULL, text(env, "${n}"), ${n}Execute, ${n}Complete, job, &job->work)) {
    free(job->words);
    free(job);
    return fail(env, "no work could be made");
  }
  napi_queue_async_work(env, job->work);
  return result;
}`,
  };
};
