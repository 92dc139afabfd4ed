// Rewrites calls of scorers while a query is planned. All of this runs under call_postgres, so it holds
// nothing that has a destructor across a call of PostgreSQL.

#include "pg/functions/score_site.h"

extern "C" {
#include <access/sysattr.h>
#include <access/table.h>
#include <catalog/partition.h>
#include <catalog/pg_proc.h>
#include <nodes/makefuncs.h>
#include <nodes/nodeFuncs.h>
#include <nodes/pathnodes.h>
#include <nodes/supportnodes.h>
#include <optimizer/planmain.h>
#include <parser/parse_relation.h>
#include <parser/parsetree.h>
#include <rewrite/rewriteManip.h>
#include <utils/fmgroids.h>
#include <utils/rel.h>
}

namespace pgu::pg {
namespace {

template <class T>
T* copy_of(const T* node) {
  return static_cast<T*>(copyObjectImpl(node));
}

Node* as_node(void* node) { return static_cast<Node*>(node); }

// Whether `test` holds for a node of the tree, or of its subqueries.
template <class Test>
bool any_node(Node* node, Test* test) {
  if (node == nullptr) return false;
  if ((*test)(node)) return true;
#if PG_VERSION_NUM >= 160000
  const auto walker = &any_node<Test>;
#else
  const auto walker = reinterpret_cast<bool (*)()>(reinterpret_cast<void (*)()>(&any_node<Test>));
#endif
  return IsA(node, Query) ? query_tree_walker(castNode(Query, node), walker, test, 0)
                          : expression_tree_walker(node, walker, test);
}

template <class T, class Test>
bool any_of(const List* list, const Test& test) {
  for (int i = 0; i < list_length(list); ++i) {
    if (test(static_cast<T*>(list_nth(list, i)))) return true;
  }
  return false;
}

// Null for an expression that stands alone, such as that of an index.
Query* query_of(const PlannerInfo* root) { return root != nullptr ? root->parse : nullptr; }

// The columns of a row. There are none if the row must stay as it is.
struct Columns {
  List* values = NIL;
  List* names = NIL;        // none for columns that go by position
  Var* presence = nullptr;  // NULL where the row is

  void add(void* value, const char* name) {
    values = lappend(values, value);
    names = lappend(names, cstring_to_text(name));
  }
};

// Copied, so that it keeps what newer versions note of outer joins, OLD and NEW.
Var* column_of(const Var* row, AttrNumber attribute, Oid type, int32 modifier, Oid collation) {
  Var* column = copy_of(row);
  column->varattno = column->varattnosyn = attribute;
  column->varnosyn = column->varno;
  column->vartype = type;
  column->vartypmod = modifier;
  column->varcollid = collation;
  return column;
}

// Such an expression is never taken apart, since it stays cached while the table's columns change. A query
// has to keep the same form to match it.
bool has_key_on_whole_row(Relation table) {
  constexpr int kWholeRow = InvalidAttrNumber - FirstLowInvalidHeapAttributeNumber;
#if PG_VERSION_NUM >= 160000
  const Bitmapset* indexed = bms_union(RelationGetIndexAttrBitmap(table, INDEX_ATTR_BITMAP_HOT_BLOCKING),
                                       RelationGetIndexAttrBitmap(table, INDEX_ATTR_BITMAP_SUMMARIZED));
#else
  const Bitmapset* indexed = RelationGetIndexAttrBitmap(table, INDEX_ATTR_BITMAP_ALL);
#endif
  return bms_is_member(kWholeRow, indexed) ||
         has_partition_attrs(table, bms_make_singleton(kWholeRow), nullptr);
}

// To hash an EXISTS, the planner simplifies its condition as if it were part of the outer query, whose tables
// have other numbers.
bool may_belong_to_exists(const PlannerInfo* root, const Var* row) {
  auto is_row = [&](Node* node) { return equal(node, row); };
  auto holds_row = [&](Node* node) {
    return IsA(node, SubLink) && castNode(SubLink, node)->subLinkType == EXISTS_SUBLINK &&
           any_node(node, &is_row);
  };
  return any_node(as_node(root->parse), &holds_row) || any_node(as_node(root->append_rel_list), &holds_row);
}

// The table that is changed counts, because RETURNING may ask for an old or a new row that does not exist.
bool may_be_absent(const Query* query, const Var* row) {
  return row->varno == query->resultRelation || any_of<RangeTblEntry>(query->rtable, [](auto* entry) {
           return entry->rtekind == RTE_JOIN && IS_OUTER_JOIN(entry->jointype);
         });
}

Columns columns_of_table(const PlannerInfo* root, const Var* row) {
  constexpr char kVirtual = 'v';  // PostgreSQL names it from version 18 on
  const Query* query = query_of(root);
  if (query == nullptr || row->varattno != InvalidAttrNumber || row->varlevelsup != 0 || row->varno < 1 ||
      row->varno > list_length(query->rtable))
    return {};
  const RangeTblEntry* entry = rt_fetch(row->varno, query->rtable);
  // EXCLUDED passes for a composite type.
  if (entry->rtekind != RTE_RELATION || entry->relkind == RELKIND_VIEW ||
      entry->relkind == RELKIND_COMPOSITE_TYPE || get_rel_type_id(entry->relid) != row->vartype ||
      may_belong_to_exists(root, row))
    return {};

  Columns columns;
  Relation table = table_open(entry->relid, NoLock);
  bool stays = has_key_on_whole_row(table);
  for (int i = 0; i < RelationGetNumberOfAttributes(table); ++i) {
    const Form_pg_attribute column = TupleDescAttr(RelationGetDescr(table), i);
    if (column->attisdropped) continue;
    stays = stays || column->attgenerated == kVirtual;
    columns.add(column_of(row, column->attnum, column->atttypid, column->atttypmod, column->attcollation),
                NameStr(column->attname));
  }
  table_close(table, NoLock);
  if (may_be_absent(query, row))
    columns.presence = column_of(row, TableOidAttributeNumber, OIDOID, -1, InvalidOid);
  return stays ? Columns() : columns;
}

// ROW(...), or the alias of a subquery that the planner has merged into the query.
Columns columns_of_record(const RowExpr* row) {
  if (list_length(row->colnames) != list_length(row->args)) return {};
  Columns columns;
  bool is_positional = true;
  for (int i = 0; i < list_length(row->args); ++i) {
    const char* name = strVal(list_nth(row->colnames, i));
    is_positional = is_positional && name == positional_name(i);
    columns.add(list_nth(row->args, i), name);
  }
  if (is_positional) columns.names = NIL;
  return columns;
}

// Of named types, only that of a view: a cast to another may be in an index, which would not learn of new
// names.
Columns columns_of_view(const PlannerInfo* root, const RowExpr* row) {
  const Oid view = get_typ_typrelid(row->row_typeid);
  if (query_of(root) == nullptr || get_rel_relkind(view) != RELKIND_VIEW) return {};
  TupleDesc descriptor = lookup_rowtype_tupdesc_copy(row->row_typeid, -1);
  if (descriptor->natts != list_length(row->args)) return {};
  root->glob->relationOids = lappend_oid(root->glob->relationOids, view);
  Columns columns;
  for (int i = 0; i < descriptor->natts; ++i)
    columns.add(list_nth(row->args, i), NameStr(TupleDescAttr(descriptor, i)->attname));
  return columns;
}

// Then the row is a group's key, which grouping sets make NULL whatever its columns are.
bool groups_by_row(const Query* query) {
  return query != nullptr && query->groupClause != NIL &&
         any_of<TargetEntry>(query->targetList, [](auto* target) {
           return target->ressortgroupref != 0 && type_is_rowtype(exprType(as_node(target->expr)));
         });
}

Columns columns_of(const PlannerInfo* root, Node* features) {
  if (groups_by_row(query_of(root))) return {};
  if (IsA(features, Var)) return columns_of_table(root, castNode(Var, features));
  if (!IsA(features, RowExpr)) return {};
  const RowExpr* row = castNode(RowExpr, features);
  return row->row_typeid == RECORDOID ? columns_of_record(row) : columns_of_view(root, row);
}

bool has_default_privileges(Oid function) {
  HeapTuple tuple = SearchSysCacheCopy1(PROCOID, ObjectIdGetDatum(function));
  return tuple != nullptr && heap_attisnull(tuple, Anum_pg_proc_proacl, nullptr);
}

// The scorer's f_of_columns. None after a GRANT or REVOKE, since only the function that runs is checked.
Oid companion_of(PlannerInfo* root, Oid scorer) {
  constexpr Oid kArguments[] = {BYTEAOID, TEXTARRAYOID, ANYOID};
  const Oid companion = GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid,
                                        CStringGetDatum(psprintf("%s_of_columns", get_func_name(scorer))),
                                        PointerGetDatum(buildoidvector(kArguments, std::size(kArguments))),
                                        ObjectIdGetDatum(get_func_namespace(scorer)));
  if (!has_default_privileges(scorer) || !has_default_privileges(companion) ||
      get_func_rettype(companion) != get_func_rettype(scorer))
    return InvalidOid;
  if (root != nullptr && root->glob != nullptr) record_plan_function_dependency(root, scorer);
  return companion;
}

Const* names_constant(const List* names) {
  if (names == NIL) return makeNullConst(TEXTARRAYOID, -1, DEFAULT_COLLATION_OID);
  Datum elements[FUNC_MAX_ARGS];
  for (int i = 0; i < names->length; ++i) elements[i] = PointerGetDatum(list_nth(names, i));
  const ArrayType* array = construct_array(elements, names->length, TEXTOID, -1, false, TYPALIGN_INT);
  return makeConst(TEXTARRAYOID, -1, DEFAULT_COLLATION_OID, -1, PointerGetDatum(array), false, false);
}

// CASE WHEN presence IS NOT NULL THEN call END
Node* where_present(Var* presence, FuncExpr* call) {
  NullTest* test = makeNode(NullTest);
  test->arg = &presence->xpr;
  test->nulltesttype = IS_NOT_NULL;
  CaseWhen* present = makeNode(CaseWhen);
  present->expr = &test->xpr;
  present->result = &call->xpr;
  CaseExpr* choice = makeNode(CaseExpr);
  choice->casetype = call->funcresulttype;
  choice->args = lappend(NIL, present);
  choice->defresult = &makeNullConst(call->funcresulttype, -1, InvalidOid)->xpr;
  test->location = present->location = choice->location = -1;
  return as_node(choice);
}

// Forming a row costs more than scoring it, and fetches every toasted column. Null if the call must stay.
Node* with_separate_columns(PlannerInfo* root, const FuncExpr* call) {
  if (list_length(call->args) != 2) return nullptr;
  const Columns columns = columns_of(root, as_node(lsecond(call->args)));
  if (columns.values == NIL || kFirstColumnArgument + columns.values->length > FUNC_MAX_ARGS) return nullptr;
  const Oid companion = companion_of(root, call->funcid);
  if (!OidIsValid(companion)) return nullptr;
  List* arguments = lcons(linitial(call->args), lcons(names_constant(columns.names), columns.values));
  FuncExpr* separate = makeFuncExpr(companion, call->funcresulttype, arguments, call->funccollid,
                                    call->inputcollid, COERCE_EXPLICIT_CALL);
  return columns.presence != nullptr ? where_present(columns.presence, separate) : as_node(separate);
}

// A parallel worker gets the result of such a subquery from the leader, and cannot follow a toast pointer
// into a temporary table. Other pointers stay, since they are the cache's cheapest key.
bool may_send_temporary_pointer(const PlannerInfo* root, Node* model) {
  const Query* query = query_of(root);
  model = strip_implicit_coercions(model);
  if (query == nullptr || !root->glob->parallelModeOK || !IsA(model, SubLink) ||
      !any_of<RangeTblEntry>(query->rtable, [](auto* entry) { return entry->rtekind != RTE_RESULT; }))
    return false;
  Query* lookup = castNode(Query, castNode(SubLink, model)->subselect);
  const Node* target = as_node(linitial_node(TargetEntry, lookup->targetList)->expr);
  if (IsA(target, FuncExpr) && reinterpret_cast<const FuncExpr*>(target)->funcid == F_BYTEASEND) return false;

  const auto is_temporary = [](CommonTableExpr* cte) {
    return isQueryUsingTempRelation(castNode(Query, cte->ctequery));
  };
  auto reads_cte = [](Node* node) {
    return IsA(node, Query) && any_of<RangeTblEntry>(castNode(Query, node)->rtable,
                                                     [](auto* entry) { return entry->rtekind == RTE_CTE; });
  };
  bool has_temporary_cte = false;
  for (int level = 0; root != nullptr; root = root->parent_root, ++level) {
    if (contain_vars_of_level(model, level)) return false;
    has_temporary_cte = has_temporary_cte || any_of<CommonTableExpr>(root->parse->cteList, is_temporary);
  }
  return isQueryUsingTempRelation(lookup) || (has_temporary_cte && any_node(model, &reads_cte));
}

// (SELECT byteasend(model)), which runs once and yields the bytes themselves. The subquery's own target may
// be sorted, grouped or part of a UNION, so it stays as it is.
Node* fetched_once(const Node* model) {
  Node* inner = copy_of(model);
  IncrementVarSublevelsUp(inner, 1, 0);
  FuncExpr* bytes =
      makeFuncExpr(F_BYTEASEND, BYTEAOID, lappend(NIL, inner), InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL);
  Query* query = makeNode(Query);
  query->commandType = CMD_SELECT;
  query->canSetTag = true;
  query->hasSubLinks = true;
  query->jointree = makeFromExpr(NIL, nullptr);
  query->targetList = lappend(NIL, makeTargetEntry(&bytes->xpr, 1, pstrdup("model"), false));
  SubLink* link = makeNode(SubLink);
  link->subLinkType = EXPR_SUBLINK;
  link->subselect = as_node(query);
  link->location = -1;
  return as_node(link);
}

// Null if nothing changes.
Node* simplified(PlannerInfo* root, FuncExpr* call) {
  const bool fetches = may_send_temporary_pointer(root, as_node(linitial(call->args)));
  if (fetches) {
    call = copy_of(call);
    linitial(call->args) = fetched_once(as_node(linitial(call->args)));
  }
  Node* separate = with_separate_columns(root, call);
  return separate == nullptr && fetches ? as_node(call) : separate;
}

}  // namespace

PGU_ENTRY(scorer_support) {
  auto* request = reinterpret_cast<SupportRequestSimplify*>(PG_GETARG_POINTER(0));
  if (!IsA(request, SupportRequestSimplify)) PG_RETURN_POINTER(nullptr);
  PG_RETURN_POINTER(call_postgres([&] { return simplified(request->root, request->fcall); }));
}

}  // namespace pgu::pg
