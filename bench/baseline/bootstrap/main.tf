variable "placement" { type = map(string) }
variable "pools" { type = map(map(string)) }

resource "ibm_resource_instance" "storage" {
  name              = "${local.id}-cos"
  service           = "cloud-object-storage"
  plan              = "standard"
  location          = "global"
  resource_group_id = var.resource_group_id
}

resource "ibm_cos_bucket" "ignition" {
  bucket_name          = "${local.id}-bootstrap-ign"
  resource_instance_id = ibm_resource_instance.storage.crn
  region_location      = "us-south"
  storage_class        = "smart"
}

resource "ibm_pi_instance" "bootstrap" {
  provider             = ibm.power
  depends_on           = [ibm_cos_bucket.ignition]
  pi_cloud_instance_id = var.placement.workspace
  pi_instance_name     = "${local.id}-bootstrap"
  pi_image_id          = var.placement.image
  pi_key_pair_name     = var.placement.key
  pi_memory            = 32
  pi_processors        = 0.5
  pi_proc_type         = "shared"
  pi_sys_type          = "s922"
  pi_health_status     = "WARNING"
  pi_network { network_id = var.placement.network }
}

resource "terraform_data" "lease_sleep" {
  depends_on = [ibm_pi_instance.bootstrap]
  provisioner "local-exec" { command = "sleep ${180 / var.speed}" }
}

resource "ibm_is_lb_pool" "ssh" {
  name           = "bootstrap-node"
  lb             = var.pools.public-api.lb
  algorithm      = "round_robin"
  protocol       = "tcp"
  health_type    = "tcp"
  health_delay   = 5
  health_timeout = 2
  health_retries = 2
}

resource "ibm_is_lb_listener" "ssh" {
  lb           = var.pools.public-api.lb
  port         = 22
  protocol     = "tcp"
  default_pool = ibm_is_lb_pool.ssh.pool_id
}

output "ssh_pool" {
  value = { lb = ibm_is_lb_pool.ssh.lb, id = ibm_is_lb_pool.ssh.pool_id }
}
