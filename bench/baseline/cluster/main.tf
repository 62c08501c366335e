variable "existing_workspace" { type = object({ guid = string, crn = string }) }
variable "dns" { type = object({ crn = string, zone = string }) }
variable "public_key" { type = string }

locals {
  workspace = var.existing_workspace != null ? var.existing_workspace : terraform_data.workspace_sleep[0].output
}

resource "ibm_resource_instance" "workspace" {
  count             = var.existing_workspace == null ? 1 : 0
  name              = "${local.id}-power-iaas"
  service           = "power-iaas"
  plan              = "power-virtual-server-group"
  location          = "dal10"
  resource_group_id = var.resource_group_id
}

resource "terraform_data" "workspace_sleep" {
  count = length(ibm_resource_instance.workspace)
  input = { guid = ibm_resource_instance.workspace[0].guid, crn = ibm_resource_instance.workspace[0].crn }
  provisioner "local-exec" { command = "sleep ${180 / var.speed}" }
}

# The 180 s above end before the router is active, which takes 230 s, and the cloud refuses a network until then.
# This lets the order succeed. It is beside the image import, so it costs nothing.
resource "terraform_data" "router_sleep" {
  count      = length(ibm_resource_instance.workspace)
  depends_on = [terraform_data.workspace_sleep]
  provisioner "local-exec" { command = "sleep ${120 / var.speed}" }
}

resource "ibm_pi_key" "nodes" {
  provider             = ibm.power
  pi_cloud_instance_id = local.workspace.guid
  pi_key_name          = "${local.id}-key"
  pi_ssh_key           = var.public_key
}

resource "ibm_pi_image" "rhcos" {
  provider                  = ibm.power
  pi_cloud_instance_id      = local.workspace.guid
  pi_image_name             = "rhcos-${local.id}"
  pi_image_bucket_name      = "rhcos-powervs-images-us-south"
  pi_image_bucket_access    = "public"
  pi_image_bucket_region    = "us-south"
  pi_image_bucket_file_name = "rhcos-9-8-20260428-0-ppc64le-powervs.ova.gz"
  pi_image_storage_type     = "tier1"
}

resource "ibm_pi_dhcp" "machines" {
  provider             = ibm.power
  depends_on           = [terraform_data.router_sleep]
  pi_cloud_instance_id = local.workspace.guid
  pi_dhcp_name         = local.id
  pi_cidr              = "192.168.18.0/24"
  pi_dhcp_snat_enabled = true
}

resource "ibm_is_vpc" "cluster" {
  name           = "vpc-${local.id}"
  resource_group = var.resource_group_id
}

resource "terraform_data" "vpc_sleep" {
  input = ibm_is_vpc.cluster.id
  provisioner "local-exec" { command = "sleep ${60 / var.speed}" }
}

resource "ibm_is_subnet" "cluster" {
  name                     = "vpc-subnet-${local.id}"
  vpc                      = terraform_data.vpc_sleep.output
  zone                     = "us-south-1"
  total_ipv4_address_count = 256
  resource_group           = var.resource_group_id
}

resource "ibm_is_security_group" "balancers" {
  name           = "${local.id}-ocp-sec-group"
  vpc            = ibm_is_vpc.cluster.id
  resource_group = var.resource_group_id
}

resource "ibm_is_security_group_rule" "inbound" {
  for_each  = toset(["22", "6443", "22623"])
  group     = ibm_is_security_group.balancers.id
  direction = "inbound"
  protocol  = "tcp"
  port_min  = each.key
  port_max  = each.key
}

resource "ibm_is_security_group_rule" "outbound" {
  group     = ibm_is_security_group.balancers.id
  direction = "outbound"
}

resource "ibm_is_lb" "api" {
  for_each        = toset(["public", "private"])
  name            = "${local.id}-${each.key}"
  type            = each.key
  subnets         = [ibm_is_subnet.cluster.id]
  security_groups = [ibm_is_security_group.balancers.id]
  resource_group  = var.resource_group_id
}

locals {
  pools = {
    public-api     = { balancer = "public", port = 6443 }
    private-api    = { balancer = "private", port = 6443 }
    machine-config = { balancer = "private", port = 22623 }
  }
}

resource "ibm_is_lb_pool" "served" {
  for_each       = local.pools
  name           = each.key
  lb             = ibm_is_lb.api[each.value.balancer].id
  algorithm      = "round_robin"
  protocol       = "tcp"
  health_type    = "tcp"
  health_delay   = 60
  health_timeout = 30
  health_retries = 5
}

resource "ibm_is_lb_listener" "served" {
  for_each     = local.pools
  lb           = ibm_is_lb.api[each.value.balancer].id
  port         = each.value.port
  protocol     = "tcp"
  default_pool = ibm_is_lb_pool.served[each.key].pool_id
}

resource "ibm_cis_dns_record" "api" {
  for_each  = { api = "public", api-int = "private" }
  cis_id    = var.dns.crn
  domain_id = var.dns.zone
  name      = "${each.key}.baseline.example.com"
  type      = "CNAME"
  content   = ibm_is_lb.api[each.value].hostname
  ttl       = 60
}

resource "ibm_tg_gateway" "cluster" {
  name           = "tg-${local.id}"
  location       = "us-south"
  global         = true
  resource_group = var.resource_group_id
}

resource "ibm_tg_connection" "networks" {
  for_each     = { vpc = ibm_is_vpc.cluster.crn, power_virtual_server = local.workspace.crn }
  gateway      = ibm_tg_gateway.cluster.id
  name         = "tg-${local.id}-${substr(each.key, 0, 3)}"
  network_type = each.key
  network_id   = each.value
}

resource "ibm_pi_instance" "masters" {
  provider             = ibm.power
  count                = 3
  pi_cloud_instance_id = local.workspace.guid
  pi_instance_name     = "${local.id}-master-${count.index}"
  pi_image_id          = ibm_pi_image.rhcos.image_id
  pi_key_pair_name     = ibm_pi_key.nodes.pi_key_name
  pi_memory            = 32
  pi_processors        = 0.5
  pi_proc_type         = "shared"
  pi_sys_type          = "s922"
  pi_health_status     = "WARNING"
  pi_network { network_id = ibm_pi_dhcp.machines.network_id }
}

resource "terraform_data" "lease_sleep" {
  depends_on = [ibm_pi_instance.masters]
  provisioner "local-exec" { command = "sleep ${180 / var.speed}" }
}

output "placement" {
  value = {
    workspace = local.workspace.guid
    image     = ibm_pi_image.rhcos.image_id
    key       = ibm_pi_key.nodes.pi_key_name
    network   = ibm_pi_dhcp.machines.network_id
    dhcp      = ibm_pi_dhcp.machines.dhcp_id
  }
}

output "pools" {
  value = { for name, pool in ibm_is_lb_pool.served : name => { lb = pool.lb, id = pool.pool_id } }
}
