variable "pools" { type = map(map(string)) }
variable "ssh_pool" { type = map(string) }
# The masters' addresses, then the bootstrap machine's.
variable "addresses" { type = list(string) }

# In 4.15 this ends the bootstrap stage, after a data source has read the lease. The sandbox's provider has no data
# sources, so it opens this stage instead, at the same place in the order.
resource "ibm_is_lb_pool_member" "ssh" {
  lb             = var.ssh_pool.lb
  pool           = var.ssh_pool.id
  port           = 22
  target_address = var.addresses[3]
}

resource "ibm_is_lb_pool_member" "public_api" {
  count          = length(var.addresses)
  depends_on     = [ibm_is_lb_pool_member.ssh]
  lb             = var.pools.public-api.lb
  pool           = var.pools.public-api.id
  port           = 6443
  target_address = var.addresses[count.index]
}

resource "ibm_is_lb_pool_member" "machine_config" {
  count          = length(var.addresses)
  depends_on     = [ibm_is_lb_pool_member.ssh]
  lb             = var.pools.machine-config.lb
  pool           = var.pools.machine-config.id
  port           = 22623
  target_address = var.addresses[count.index]
}

resource "ibm_is_lb_pool_member" "private_api" {
  count          = length(var.addresses)
  depends_on     = [ibm_is_lb_pool_member.machine_config]
  lb             = var.pools.private-api.lb
  pool           = var.pools.private-api.id
  port           = 6443
  target_address = var.addresses[count.index]
}
