export { InventoryPage as default } from "../../../inventory/inventory-page";
