// A node points into its tree, and does not keep the tree alive.
#include "objects.h"

typedef struct {
  const uint32_t* cell;
  napi_ref tree;
} Node;

static void free_node(napi_env env, void* data, void* hint) {
  if (FIXED) napi_delete_reference(env, ((Node*)data)->tree);
  free(data);
}

TYPE(tree_type, "Tree", free_data);
TYPE(node_type, "Node", free_node);

FUNCTION(make_tree) { return make_handle(env, &tree_type, allocate(256)); }

FUNCTION(root_of) {
  ARGUMENTS(1);
  const uint32_t* cells = get_handle(env, argv[0], &tree_type);
  if (!cells) return NULL;
  Node* node = allocate(sizeof *node);
  node->cell = cells + 8;
  if (FIXED) napi_create_reference(env, argv[0], 1, &node->tree);
  return make_handle(env, &node_type, node);
}

FUNCTION(value_of) {
  ARGUMENTS(1);
  Node* node = get_handle(env, argv[0], &node_type);
  return node ? number(env, *node->cell) : NULL;
}

EXPORTS(METHOD("makeTree", make_tree), METHOD("rootOf", root_of), METHOD("cellOf", value_of))
