"""Making the Catalogs that a request gives, under the managed files."""

from typing import NamedTuple

from hookit_actors import Catalog
from hookit_actors._catalog.catalog import merged
from hookit_actors._catalog.in_force import merger_under
from hookit_actors._catalog.managed import merge_managed_here
from hookit_actors._catalog.roots import Site
from hookit_actors.hosts._jsonrpc import InvalidParams
from hookit_actors.hosts._serve.protocol import CatalogJson, PolicyParams


class Catalogs(NamedTuple):
    own: Catalog
    required: Catalog


def load_catalogs(params: PolicyParams, hosts_required: CatalogJson | None) -> Catalogs:
    """An entry that has a required Hook's reference is left out, with a notice. Raises CatalogError."""
    if (params.catalog is None) == (not params.config):
        raise InvalidParams("give either catalog, or config with at least one path")
    required = _load_required(hosts_required)
    merger = merger_under(required, Site())
    if params.catalog is not None:
        merger.add(params.catalog, "catalog")
    for path in params.config or ():
        merger.add_found_file(path)  # not `add_file`, which would wait for a pipe
    return Catalogs(merged(merger), required)


def _load_required(hosts_required: CatalogJson | None) -> Catalog:
    """The managed files, to which the host's required Hooks can only add."""
    merger = merge_managed_here()
    if hosts_required is not None:
        merger.reserved = dict(merger.origins)
        merger.add(hosts_required, "required")
    return merged(merger)
